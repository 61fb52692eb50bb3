package io.pgcmp.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.internal.text.TextTuple;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A long JSON string that waits in a temporary file until its row is put together, and so is in memory only once. */
final class SpooledText extends OutputStream {
    private final TempFile tempFile;
    private final List<TempFile.Extent> pieces = new ArrayList<>();

    /** Takes the string at which the parser stands. */
    SpooledText(JsonParser parser, TempFile tempFile) throws IOException {
        this.tempFile = tempFile;
        try (Writer encoder = new OutputStreamWriter(this, UTF_8)) {
            parser.getText(encoder);
        }
    }

    /** Each value is a string, a long text or null. */
    static TextTuple join(List<@Nullable Object> values) {
        boolean anyLong = false;
        for (Object value : values) {
            anyLong |= value instanceof SpooledText;
        }
        if (!anyLong) {
            return TextTuple.of(values);
        }
        List<@Nullable Object> others = new ArrayList<>(values);
        others.replaceAll((@Nullable Object value) -> value instanceof SpooledText ? null : value);
        TextTuple rest = TextTuple.of(others);
        int[] spans = new int[2 * values.size()];
        int end = rest.bytes().length;
        for (int i = 0; i < values.size(); i++) {
            spans[2 * i] = rest.start(i);
            spans[2 * i + 1] = rest.length(i);
            if (values.get(i) instanceof SpooledText text) {
                spans[2 * i] = end;
                spans[2 * i + 1] =
                        text.pieces.stream().mapToInt(TempFile.Extent::length).sum();
                end = Math.addExact(end, spans[2 * i + 1]);
            }
        }
        byte[] bytes = Arrays.copyOf(rest.bytes(), end);
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) instanceof SpooledText text) {
                text.readInto(bytes, spans[2 * i]);
            }
        }
        return new TextTuple(bytes, spans, values.size());
    }

    private void readInto(byte[] bytes, int start) {
        int at = start;
        for (TempFile.Extent piece : pieces) {
            tempFile.read(piece, bytes, at);
            at += piece.length();
        }
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        pieces.add(tempFile.append(List.of(ByteBuffer.wrap(bytes, start, length))));
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }
}
