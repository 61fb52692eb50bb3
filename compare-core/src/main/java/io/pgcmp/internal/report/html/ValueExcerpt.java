package io.pgcmp.internal.report.html;

import com.fasterxml.jackson.annotation.JsonValue;
import io.pgcmp.internal.report.html.TextAlignment.Edit;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A value as the page shows it: what differs from the other side's, with some text around each such place. */
public record ValueExcerpt(List<Piece> pieces) {
    /** In characters, as are the next two. */
    static final int MAX_LENGTH = 160;

    private static final int MAX_CHANGED = 120;
    private static final int CONTEXT = 32;
    private static final int MAX_EDITS = 8;
    private static final int MAX_BYTES_OF_A_CHARACTER = 4;

    /** A stretch of a value. Counts are of characters. */
    public sealed interface Piece {}

    /** Text that both sides have, or that of a value which is compared with none. */
    public record Plain(@JsonValue String text) implements Piece {}

    /** Such text that is not shown. */
    public record Omitted(int omitted) implements Piece {}

    /** What this side has where the two differ; empty where only the other side has something. */
    public record Changed(String changed) implements Piece {}

    /** Text that is not shown although it differs. */
    public record MoreChanged(int moreChanged) implements Piece {}

    /** A whole value is a bare string on the page. */
    @JsonValue
    Object json() {
        return pieces.size() == 1 && pieces.get(0) instanceof Plain whole ? whole.text : pieces;
    }

    /** The start of a value; null for NULL. */
    public static @Nullable ValueExcerpt of(TextTuple row, int field) {
        return row.length(field) == TextTuple.NULL ? null : start(row.select(new int[] {field}));
    }

    static ValueExcerpt of(String text) {
        return start(TextTuple.of(List.of(text)));
    }

    private static ValueExcerpt start(TextTuple value) {
        List<Piece> pieces = new ArrayList<>();
        addPlain(value, 0, value.length(0), MAX_LENGTH, 0, pieces);
        return new ValueExcerpt(pieces.isEmpty() ? List.of(new Plain("")) : pieces);
    }

    /** Two values that differ, each alone in its tuple. Neither is NULL. */
    public static Pair<ValueExcerpt> contrast(TextTuple one, TextTuple two) {
        List<Edit> edits = new TextAlignment(one, two).edits(MAX_EDITS);
        if (edits.size() == 1 && isMostOfAShortValue(edits.get(0), Math.max(one.length(0), two.length(0)))) {
            edits = List.of(new Edit(0, one.length(0), 0, two.length(0)));
        }
        return new Pair<>(around(edits, one, Edit::from1, Edit::to1), around(edits, two, Edit::from2, Edit::to2));
    }

    /** "shipped" and "paid" are two words, although they end alike. */
    private static boolean isMostOfAShortValue(Edit edit, int length) {
        return length <= CONTEXT && 2 * Math.max(edit.to1() - edit.from1(), edit.to2() - edit.from2()) > length;
    }

    private static ValueExcerpt around(
            List<Edit> edits, TextTuple value, ToIntFunction<Edit> start, ToIntFunction<Edit> end) {
        if (edits.isEmpty() || value.length(0) == 0) {
            return start(value);
        }
        List<Piece> pieces = new ArrayList<>();
        int at = 0;
        for (int i = 0; i < edits.size(); i++) {
            int from = start.applyAsInt(edits.get(i));
            int to = end.applyAsInt(edits.get(i));
            addPlain(value, at, from, i == 0 ? 0 : CONTEXT, CONTEXT, pieces);
            // An edit past the last is not aligned, so most of its text may well be equal.
            String changed = head(value, from, to, i < MAX_EDITS ? MAX_CHANGED : 0);
            int more = value.codePoints(0, from, to) - length(changed);
            if (more == 0 || !changed.isEmpty()) {
                pieces.add(new Changed(changed));
            }
            if (more > 0) {
                pieces.add(new MoreChanged(more));
            }
            at = to;
        }
        addPlain(value, at, value.length(0), CONTEXT, 0, pieces);
        return new ValueExcerpt(pieces);
    }

    /** Adds so many characters from each end of a stretch, or all if the sign for the rest would save little. */
    private static void addPlain(TextTuple value, int from, int to, int head, int tail, List<Piece> pieces) {
        int omitted = value.codePoints(0, from, to) - head - tail;
        if (omitted <= CONTEXT) {
            if (from < to) {
                pieces.add(new Plain(value.piece(0, from, to)));
            }
            return;
        }
        if (head > 0) {
            pieces.add(new Plain(head(value, from, to, head)));
        }
        pieces.add(new Omitted(omitted));
        if (tail > 0) {
            String end = value.piece(0, Math.max(from, to - MAX_BYTES_OF_A_CHARACTER * tail), to);
            pieces.add(new Plain(end.substring(end.offsetByCodePoints(end.length(), -Math.min(tail, length(end))))));
        }
    }

    /** The first so many characters of a stretch. */
    private static String head(TextTuple value, int from, int to, int characters) {
        String text = value.piece(0, from, from + Math.min(to - from, MAX_BYTES_OF_A_CHARACTER * characters));
        return text.substring(0, text.offsetByCodePoints(0, Math.min(characters, length(text))));
    }

    private static int length(String text) {
        return text.codePointCount(0, text.length());
    }
}
