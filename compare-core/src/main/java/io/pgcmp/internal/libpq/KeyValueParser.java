package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.util.EnumMap;
import java.util.Map;

/** Reads libpq's {@code host=a dbname='my shop'} form, and a bare database name as psql does. */
final class KeyValueParser {
    private static final String SPACE = " \t\n\r\f\013";
    private static final String QUOTING = "Write options as name=value, with a value that holds spaces in single"
            + " quotes, and a backslash before a quote or a backslash.";

    private final Map<ConnectionKeyword, String> values = new EnumMap<>(ConnectionKeyword.class);
    private final String text;
    private int position;

    private KeyValueParser(String text) {
        this.text = text;
    }

    static Map<ConnectionKeyword, String> parse(String text) {
        if (text.contains("=") || text.isBlank()) {
            return new KeyValueParser(text).pairs();
        }
        if (text.contains("@")) {
            throw new PgcmpException("it is neither a URI nor a list of options")
                    .hint("Write postgresql://user@host/database, or dbname=name.");
        }
        return Map.of(ConnectionKeyword.DBNAME, text.strip());
    }

    private Map<ConnectionKeyword, String> pairs() {
        while (skipSpace()) {
            int start = position;
            String name = until(SPACE + "=");
            if (!skipSpace() || !take('=')) {
                throw new PgcmpException("missing \"=\" after a word").hint(QUOTING);
            }
            skipSpace();
            if (!ConnectionKeyword.store(name, value(), values)) {
                boolean afterSecret = ConnectionKeyword.mentionsPassword(text.substring(0, start));
                throw ConnectionKeyword.unknown(name, afterSecret).hint(afterSecret ? QUOTING : null);
            }
        }
        return values;
    }

    private String value() {
        if (!take('\'')) {
            return until(SPACE);
        }
        String value = until("'");
        if (!take('\'')) {
            throw new PgcmpException("unterminated quoted value").hint(QUOTING);
        }
        return value;
    }

    private String until(String stops) {
        StringBuilder word = new StringBuilder();
        while (position < text.length() && stops.indexOf(text.charAt(position)) < 0) {
            if (!take('\\') || position < text.length()) {
                word.append(text.charAt(position++));
            }
        }
        return word.toString();
    }

    private boolean take(char expected) {
        boolean found = position < text.length() && text.charAt(position) == expected;
        position += found ? 1 : 0;
        return found;
    }

    /** Returns whether anything is left. */
    private boolean skipSpace() {
        while (position < text.length() && SPACE.indexOf(text.charAt(position)) >= 0) {
            position++;
        }
        return position < text.length();
    }
}
