package io.pgcmp.internal.sql;

import io.pgcmp.internal.text.TextTuple;
import java.util.Arrays;

/** Reads the lines of COPY's text format: fields end in a tab, the last in a newline, and hold neither unescaped. */
public final class CopyText {
    private CopyText() {}

    /** Where the first {@code fields} fields end. */
    public static int endOfFirst(byte[] line, int fields) {
        return endOfFirst(line, 0, fields);
    }

    /** The same for the line that begins at {@code start}. */
    public static int endOfFirst(byte[] line, int start, int fields) {
        int at = start - 1;
        for (int left = fields; left > 0; left--) {
            do {
                at++;
            } while (line[at] != '\t' && line[at] != '\n');
        }
        return at;
    }

    /** Where the line from {@code start} to {@code end} ends without its last {@code fields} fields. */
    public static int endWithoutLast(byte[] bytes, int start, int end, int fields) {
        int at = end - 1;
        for (int left = fields; left > 0; left--) {
            do {
                at--;
            } while (at > start && bytes[at] != '\t');
        }
        return at;
    }

    /** Takes over the line, and changes it. */
    public static TextTuple fields(byte[] line) {
        return fields(line, 0);
    }

    /** The same for the fields from {@code start} on. */
    public static TextTuple fields(byte[] bytes, int start) {
        int[] spans = new int[40];
        int count = 0;
        int from = start;
        boolean escaped = false;
        for (int at = start; at < bytes.length; at++) {
            byte b = bytes[at];
            if (b == '\\') {
                escaped = true;
            } else if (b == '\t' || b == '\n') {
                spans = 2 * count < spans.length ? spans : Arrays.copyOf(spans, 4 * count);
                spans[2 * count] = from;
                spans[2 * count++ + 1] = escaped ? unescape(bytes, from, at) : at - from;
                from = at + 1;
                escaped = false;
            }
        }
        return new TextTuple(bytes, spans, count);
    }

    /** Works in place, and returns the value's length. */
    private static int unescape(byte[] bytes, int from, int to) {
        if (bytes[from] == '\\' && bytes[from + 1] == 'N') {
            return TextTuple.NULL;
        }
        int end = from;
        for (int at = from; at < to; at++) {
            byte b = bytes[at];
            if (b == '\\') {
                b = bytes[++at];
                int control = "btnvfr".indexOf(b);
                b = control < 0 ? b : (byte) ('\b' + control);
            }
            bytes[end++] = b;
        }
        return end - from;
    }
}
