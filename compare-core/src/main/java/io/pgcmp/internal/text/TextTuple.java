package io.pgcmp.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.Consumer;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list of values, kept as the UTF-8 bytes that a server sent. Most of a row is only compared and passed on,
 * so a value becomes a string only when it is asked for.
 */
public final class TextTuple extends AbstractList<@Nullable String> implements RandomAccess {
    /** The length of NULL. */
    public static final int NULL = -1;

    public static final TextTuple NONE = new TextTuple(new byte[0], new int[0], 0);

    /** A longer value is never copied or decoded whole, since it can be as large as a gigabyte. */
    public static final int MAX_PIECE_BYTES = 1 << 18;

    private final byte[] bytes;

    /** Each value's start and length. */
    private final int[] spans;

    private final int size;
    private int hash;

    /** Takes over both arrays. {@code spans} has each value's start in {@code bytes}, and then its length. */
    public TextTuple(byte[] bytes, int[] spans, int size) {
        this.bytes = bytes;
        this.spans = spans;
        this.size = size;
    }

    /** The text of each value. Copies nothing if the list is of this class. */
    public static TextTuple of(Collection<? extends @Nullable Object> values) {
        return values instanceof TextTuple texts ? texts : encode(values);
    }

    private static TextTuple encode(Collection<? extends @Nullable Object> values) {
        byte[][] encoded = new byte[values.size()][];
        int[] spans = new int[2 * encoded.length];
        int place = 0;
        for (Object value : values) {
            encoded[place] = value == null ? new byte[0] : value.toString().getBytes(UTF_8);
            spans[2 * place + 1] = value == null ? NULL : encoded[place].length;
            place++;
        }

        return gather(encoded, spans);
    }

    /** The value that each row has at one place. */
    public static TextTuple column(List<TextTuple> rows, int place) {
        byte[][] sources = new byte[rows.size()][];
        int[] spans = new int[2 * sources.length];
        for (int i = 0; i < sources.length; i++) {
            TextTuple row = rows.get(i);
            sources[i] = row.bytes;
            spans[2 * i] = row.start(place);
            spans[2 * i + 1] = row.length(place);
        }
        return gather(sources, spans);
    }

    private static TextTuple gather(byte[][] sources, int[] spans) {
        int total = 0;
        for (int i = 0; i < sources.length; i++) {
            total = Math.addExact(total, Math.max(0, spans[2 * i + 1]));
        }
        byte[] bytes = new byte[total];
        for (int i = 0, at = 0; i < sources.length; i++) {
            int length = Math.max(0, spans[2 * i + 1]);
            System.arraycopy(sources[i], spans[2 * i], bytes, at, length);
            spans[2 * i] = at;
            at += length;
        }
        return new TextTuple(bytes, spans, sources.length);
    }

    /** Adds to a checksum the count and every length, as four bytes each with -1 for null, and then every value. */
    public static void sum(@Nullable List<? extends @Nullable String> values, Checksum sum) {
        TextTuple texts = values == null ? NONE : of(values);
        ByteBuffer lengths = ByteBuffer.allocate(4 + 4 * texts.size).putInt(values == null ? NULL : texts.size);
        for (int i = 0; i < texts.size; i++) {
            lengths.putInt(texts.length(i));
        }
        sum.update(lengths.flip());
        for (int i = 0; i < texts.size; i++) {
            sum.update(texts.bytes, texts.start(i), Math.max(0, texts.length(i)));
        }
    }

    /** Shares the bytes, and so keeps all of them in memory. */
    public TextTuple first(int count) {
        return count == size ? this : new TextTuple(bytes, spans, Objects.checkIndex(count, size));
    }

    /** Those that follow the first so many. Shares the bytes too. */
    public TextTuple after(int count) {
        return new TextTuple(bytes, Arrays.copyOfRange(spans, 2 * count, 2 * size), size - count);
    }

    /** The values at these places; NULL for a negative one. Shares the bytes too. */
    public TextTuple select(int[] places) {
        int[] selected = new int[2 * places.length];
        for (int i = 0; i < places.length; i++) {
            selected[2 * i] = places[i] < 0 ? 0 : start(places[i]);
            selected[2 * i + 1] = places[i] < 0 ? NULL : length(places[i]);
        }
        return new TextTuple(bytes, selected, places.length);
    }

    /** The array in which the values lie. It must not be changed. */
    public byte[] bytes() {
        return bytes;
    }

    public int start(int place) {
        return spans[2 * place];
    }

    /** In bytes, or {@link #NULL}. */
    public int length(int place) {
        return spans[2 * Objects.checkIndex(place, size) + 1];
    }

    /** Whether both lists have the same value at a place. */
    public boolean agrees(TextTuple other, int place) {
        int length = length(place);
        int start = start(place);
        int from = other.start(place);
        return length == other.length(place)
                && (length == NULL || Arrays.equals(bytes, start, start + length, other.bytes, from, from + length));
    }

    /** The first byte at which two values differ; -1 if they are equal, or one is NULL. */
    public int mismatch(TextTuple other, int place) {
        int start = start(place);
        int from = other.start(place);
        return length(place) == NULL || other.length(place) == NULL
                ? -1
                : Arrays.mismatch(bytes, start, start + length(place), other.bytes, from, from + other.length(place));
    }

    /** The text between two offsets in a value's bytes, each moved back to a character's start; empty for NULL. */
    public String piece(int place, int from, int to) {
        int start = characterStart(place, from);
        return new String(bytes, start, characterStart(place, to) - start, UTF_8);
    }

    /** How many code points that piece has. */
    public int codePoints(int place, int from, int to) {
        int count = 0;
        for (int at = characterStart(place, from), end = characterStart(place, to); at < end; at++) {
            count += continuesCharacter(at) ? 0 : 1;
        }
        return count;
    }

    /** Hands over a value's text in pieces of bounded size. */
    public void forEachPiece(int place, Consumer<String> action) {
        for (int from = 0; from < length(place); from += MAX_PIECE_BYTES) {
            action.accept(piece(place, from, from + MAX_PIECE_BYTES));
        }
    }

    private int characterStart(int place, int offset) {
        int length = Math.max(0, length(place));
        int at = Math.max(0, Math.min(offset, length));
        while (at > 0 && at < length && continuesCharacter(start(place) + at)) {
            at--;
        }
        return start(place) + at;
    }

    private boolean continuesCharacter(int at) {
        return (bytes[at] & 0xC0) == 0x80;
    }

    @Override
    public @Nullable String get(int place) {
        int length = length(place);
        return length == NULL ? null : new String(bytes, start(place), length, UTF_8);
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof TextTuple texts)) {
            return super.equals(other);
        }
        boolean equal = size == texts.size;
        for (int place = 0; equal && place < size; place++) {
            equal = agrees(texts, place);
        }
        return equal;
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            int all = 1;
            for (int place = 0; place < size; place++) {
                all = 31 * all + hashCode(place);
            }
            hash = all;
        }
        return hash;
    }

    /** That of the value as a string, as the contract of a list demands. */
    private int hashCode(int place) {
        int ascii = 0;
        int at = start(place);
        int end = at + Math.max(0, length(place));
        while (at < end && bytes[at] >= 0) {
            ascii = 31 * ascii + bytes[at++];
        }
        if (at == end) {
            return ascii;
        }
        int[] sum = {0};
        forEachPiece(place, piece -> piece.chars().forEach(c -> sum[0] = 31 * sum[0] + c));
        return sum[0];
    }
}
