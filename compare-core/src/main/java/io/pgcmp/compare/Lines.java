package io.pgcmp.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.connect.Copy;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the lines of COPY's text format: fields end in a tab, the last in a newline, and hold neither unescaped. */
public final class Lines {
    private Lines() {}

    /** Where the first {@code fields} fields end. */
    public static int endOfFirst(byte[] line, int fields) {
        int at = -1;
        for (int left = fields; left > 0; left--) {
            do {
                at++;
            } while (line[at] != '\t' && line[at] != '\n');
        }
        return at;
    }

    /** Where the line from {@code start} to {@code end} ends without its last {@code fields} fields. */
    static int endWithoutLast(byte[] bytes, int start, int end, int fields) {
        int at = end - 1;
        for (int left = fields; left > 0; left--) {
            do {
                at--;
            } while (at > start && bytes[at] != '\t');
        }
        return at;
    }

    public static List<@Nullable String> fields(byte[] bytes, int start, int end) {
        List<@Nullable String> fields = new ArrayList<>();
        int from = start;
        boolean escaped = false;
        for (int at = start; at < end; at++) {
            byte b = bytes[at];
            if (b == '\\') {
                escaped = true;
            } else if (b == '\t' || b == '\n') {
                fields.add(escaped ? unescape(bytes, from, at) : new String(bytes, from, at - from, UTF_8));
                from = at + 1;
                escaped = false;
            }
        }
        return fields;
    }

    /** The fields of every row of a result that is known to be small. */
    public static List<List<@Nullable String>> all(Copy copy) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (byte[] line = copy.next(); line != null; line = copy.next()) {
            rows.add(fields(line, 0, line.length));
        }
        return rows;
    }

    private static @Nullable String unescape(byte[] bytes, int from, int to) {
        if (bytes[from] == '\\' && bytes[from + 1] == 'N') {
            return null;
        }
        byte[] text = new byte[to - from];
        int length = 0;
        for (int at = from; at < to; at++) {
            byte b = bytes[at];
            if (b == '\\') {
                b = bytes[++at];
                int control = "btnvfr".indexOf(b);
                b = control < 0 ? b : (byte) ('\b' + control);
            }
            text[length++] = b;
        }
        return new String(text, 0, length, UTF_8);
    }
}
