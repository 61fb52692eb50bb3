package io.pgcmp.internal.io;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keys, rows and other text as one line that a terminal shows and does not obey. */
public final class Escaping {
    /** Takes text a character at a time, so that a huge value is never copied. */
    public interface Sink {
        void add(char c);

        default void add(String text) {
            for (int i = 0; i < text.length(); i++) {
                add(text.charAt(i));
            }
        }
    }

    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private Escaping() {}

    /** Escapes control characters with a backslash, and doubles backslashes so that the two cannot be confused. */
    public static String printable(String text) {
        return collect(out -> printable(text, out));
    }

    /** A printable PostgreSQL row literal, or {@code NULL} for an absent row. */
    public static String row(@Nullable List<@Nullable String> values) {
        return collect(out -> row(values, out));
    }

    /** A single integer bare, any other key as a row literal, and {@code ()} for a table without one. */
    public static String key(Layout layout, Difference difference) {
        return collect(out -> key(layout, difference, out));
    }

    private static String collect(Consumer<Sink> source) {
        StringBuilder line = new StringBuilder();
        source.accept(line::append);
        return line.toString();
    }

    public static void printable(String text, Sink out) {
        for (int i = 0; i < text.length(); i++) {
            escape(text.charAt(i), out);
        }
    }

    public static void key(Layout layout, Difference difference, Sink out) {
        TextTuple key = TextTuple.of(difference.key());
        if (layout.integerKey() && key.length(0) != TextTuple.NULL && !needsQuotes(key, 0)) {
            field(key, 0, out);
        } else {
            row(layout.keyless() ? List.<@Nullable String>of() : difference.key(), out);
        }
    }

    public static void row(@Nullable List<@Nullable String> values, Sink out) {
        if (values == null) {
            out.add("NULL");
            return;
        }
        out.add('(');
        TextTuple texts = TextTuple.of(values);
        for (int i = 0; i < texts.size(); i++) {
            if (i > 0) {
                out.add(',');
            }
            if (texts.length(i) != TextTuple.NULL) {
                field(texts, i, out);
            }
        }
        out.add(')');
    }

    /** Whether a character can move the cursor, end a line or reorder the text around it. */
    static boolean isControl(int c) {
        if (c < 0xA0) {
            return c < ' ' || c >= 0x7F;
        }
        return c == 0x061C
                || c == 0x200E
                || c == 0x200F
                || (c >= 0x2028 && c <= 0x202E)
                || (c >= 0x2066 && c <= 0x2069);
    }

    private static void field(TextTuple row, int place, Sink out) {
        String quote = needsQuotes(row, place) ? "\"" : "";
        out.add(quote);
        row.forEachPiece(place, piece -> printable(piece.replace("\"", "\"\""), out));
        out.add(quote);
    }

    /** The server's rule for a field of a row. */
    private static boolean needsQuotes(TextTuple row, int place) {
        byte[] bytes = row.bytes();
        for (int at = row.start(place), end = at + row.length(place); at < end; at++) {
            int c = bytes[at] & 0xFF;
            if (c == '\\' || (c <= ',' && "\"(), \t\n\u000B\f\r".indexOf(c) >= 0)) {
                return true;
            }
        }
        return row.length(place) == 0;
    }

    private static void escape(char c, Sink out) {
        if (c != '\\' && !isControl(c)) {
            out.add(c);
            return;
        }
        out.add('\\');
        out.add(
                switch (c) {
                    case '\\' -> "\\";
                    case '\n' -> "n";
                    case '\r' -> "r";
                    case '\t' -> "t";
                    default -> c < 0x80 ? "x" + HEX.toHexDigits((byte) c) : "u" + HEX.toHexDigits(c);
                });
    }
}
