package io.pgcmp.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The one place where names, values and users' conditions become SQL text. */
public final class Sql {
    /** The tokens inside which a parenthesis or semicolon means nothing, and names, which may hold a dollar sign. */
    private static final Pattern TOKEN = Pattern.compile(
            "[eE]'(?:[^'\\\\]++|\\\\.|''|'\\s++')*+'|'(?:[^']++|'')*+'|\"[^\"]*+\"|--[^\\r\\n]*+"
                    + "|(\\$(?:[a-zA-Z_\\P{ASCII}][\\w\\P{ASCII}]*+)?\\$).*?\\1|[a-zA-Z_\\P{ASCII}][\\w$\\P{ASCII}]*+",
            Pattern.DOTALL);

    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private Sql() {}

    public static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** A string constant that reads the same whatever {@code standard_conforming_strings} is. */
    public static String literal(@Nullable String value) {
        if (value == null) {
            return "NULL";
        }
        String quoted = "'" + value.replace("'", "''") + "'";
        return value.indexOf('\\') < 0 ? quoted : "E" + quoted.replace("\\", "\\\\");
    }

    /** A {@code text[]} constant. It is one token, which the server parses far faster than {@code ARRAY[...]}. */
    public static String array(Collection<? extends @Nullable Object> values) {
        TextTuple texts = TextTuple.of(values);
        byte[] bytes = texts.bytes();
        ByteBuffer array = ByteBuffer.allocate(maxArrayBytes(texts)).put((byte) '{');
        byte[] out = array.array();
        int end = 1;
        for (int i = 0; i < texts.size(); i++) {
            if (i > 0) {
                out[end++] = ',';
            }
            if (texts.length(i) == TextTuple.NULL) {
                end = array.position(end).put(NULL).position();
                continue;
            }
            out[end++] = '"';
            for (int at = texts.start(i), stop = at + texts.length(i); at < stop; at++) {
                if (bytes[at] == '"' || bytes[at] == '\\') {
                    out[end++] = '\\';
                }
                out[end++] = bytes[at];
            }
            out[end++] = '"';
        }
        out[end++] = '}';
        return literal(new String(out, 0, end, UTF_8)) + "::text[]";
    }

    private static int maxArrayBytes(TextTuple texts) {
        long bytes = 2;
        for (int i = 0; i < texts.size(); i++) {
            bytes += 7 + 2L * texts.length(i);
        }
        return (int) Math.min(bytes, Integer.MAX_VALUE - 8);
    }

    /** Joins conditions with AND, leaving out empty ones. */
    public static String and(String... conditions) {
        StringJoiner all = new StringJoiner(" AND ");
        for (String condition : conditions) {
            if (!condition.isEmpty()) {
                all.add(condition);
            }
        }
        return all.toString();
    }

    /** A WHERE clause, or nothing if every condition is empty. */
    public static String where(String... conditions) {
        String all = and(conditions);
        return all.isEmpty() ? "" : " WHERE " + all;
    }

    /**
     * A user's condition in parentheses that it cannot leave, with its comments removed. Holds while {@code
     * standard_conforming_strings} is on, as it is in every session.
     */
    public static String condition(String text) {
        StringBuilder sql = new StringBuilder("(");
        Matcher token = TOKEN.matcher(text);
        int depth = 0;
        int at = 0;
        while (at < text.length()) {
            char c = text.charAt(at);
            if (text.startsWith("/*", at)) {
                at = endOfComment(text, at);
                sql.append(' ');
            } else if (token.region(at, text.length()).lookingAt()) {
                at = token.end();
                String word = token.group();
                // The server joins strings that only a line break parts, and reads the second by the first one's rules.
                if (word.equalsIgnoreCase("e") && text.startsWith("'", at)) {
                    throw new IllegalArgumentException("a quote is not closed");
                }
                if (c == '\'' && sql.toString().stripTrailing().endsWith("'")) {
                    throw new IllegalArgumentException("two strings follow each other; join them with ||");
                }
                sql.append(c == '-' ? " " : word);
            } else {
                depth += c == '(' ? 1 : c == ')' ? -1 : 0;
                if (depth < 0 || ";'\"$\0".indexOf(c) >= 0) {
                    throw new IllegalArgumentException(
                            c == ';' ? "a filter is one condition, with no semicolon" : "unmatched " + c);
                }
                sql.append(c);
                at++;
            }
        }
        if (depth > 0) {
            throw new IllegalArgumentException("unmatched (");
        }
        return sql.append(')').toString();
    }

    /** The statement with every string constant shown as {@code '?'}. */
    public static String withoutStrings(String sql) {
        return TOKEN.matcher(sql)
                .replaceAll(token -> token.group(1) != null || sql.charAt(token.end() - 1) == '\'' ? "'?'" : "$0");
    }

    private static int endOfComment(String text, int start) {
        int depth = 0;
        for (int at = start; at < text.length(); at++) {
            if (text.startsWith("/*", at) || text.startsWith("*/", at)) {
                depth += text.charAt(at++) == '/' ? 1 : -1;
                if (depth == 0) {
                    return at + 1;
                }
            }
        }
        throw new IllegalArgumentException("a comment is not closed");
    }
}
