package io.pgcmp.internal.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Cause;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One difference in a line for the terminal: its kind, its key, just the columns that differ, and its cause. */
public final class DifferenceLine {
    private static final int MAX_CHARACTERS = 40;
    private static final int CONTEXT_CHARACTERS = 12;
    private static final int MAX_COLUMNS = 4;

    /** How much of a value is decoded on either side of the place that is shown. */
    private static final int WINDOW_BYTES = 1000;

    private DifferenceLine() {}

    public static String of(Layout layout, Difference difference, boolean keysOnly) {
        String kind = difference.settled() ? difference.kind().toString() : "unsettled";
        StringJoiner line = new StringJoiner("  ").add(kind + " ".repeat(9 - kind.length()));
        if (!difference.settled()) {
            line.add(difference.kind().toString());
        }
        if (!layout.keyless()) {
            line.add(named(layout.key(), difference.key()));
        } else if (!keysOnly) {
            List<@Nullable String> row = difference.row1() != null ? difference.row1() : difference.row2();
            line.add(named(layout.columns(), requireNonNull(row)));
        }
        List<String> columns = difference.columns();
        for (String column : columns.subList(0, Math.min(MAX_COLUMNS, columns.size()))) {
            int place = layout.columns().indexOf(column);
            line.add(keysOnly ? column : column + ": " + contrast(difference, place));
        }
        if (columns.size() > MAX_COLUMNS) {
            line.add("...");
        }
        if (difference.cause() != null) {
            line.add(difference.cause() == Cause.NOT_APPLIED ? "(not applied)" : "(written on side 2)");
        }
        return line.toString();
    }

    private static String named(List<String> names, List<? extends @Nullable String> values) {
        return IntStream.range(0, Math.min(MAX_COLUMNS, names.size()))
                        .mapToObj(i -> names.get(i) + "=" + shown(TextTuple.of(values), i, 0, 0))
                        .collect(joining(" "))
                + (names.size() > MAX_COLUMNS ? " ..." : "");
    }

    /** Long values are shown from just before the place where they part. */
    private static String contrast(Difference difference, int place) {
        TextTuple one = TextTuple.of(requireNonNull(difference.row1()));
        TextTuple two = TextTuple.of(requireNonNull(difference.row2()));
        int offset = Math.max(0, one.agrees(two, place) ? one.length(place) : one.mismatch(two, place));
        int same = one.codePoints(place, offset - WINDOW_BYTES, offset);
        int from = same < MAX_CHARACTERS ? 0 : same - CONTEXT_CHARACTERS;
        return shown(one, place, offset, from) + " on side 1, " + shown(two, place, offset, from) + " on side 2";
    }

    /** {@code from} counts characters in the window around {@code offset}. */
    private static String shown(TextTuple row, int place, int offset, int from) {
        if (row.length(place) == TextTuple.NULL) {
            return "NULL";
        }
        int[] window = row.piece(place, offset - WINDOW_BYTES, offset + WINDOW_BYTES)
                .codePoints()
                .toArray();
        int to = Math.min(window.length, from + MAX_CHARACTERS);
        String part = (from > 0 ? "..." : "") + new String(window, from, to - from) + (to < window.length ? "..." : "");
        return part.matches("[\\w.+-]+") && !part.equals("NULL") ? part : "'" + part.replace("'", "''") + "'";
    }
}
