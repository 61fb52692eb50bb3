package io.pgcmp.model;

import io.pgcmp.internal.text.NameList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A psql pattern: {@code *} and {@code ?} are wildcards, other regular-expression notation works, unquoted letters
 * fold to lower case, double quotes make text literal, and a dot ends the schema.
 */
public final class NamePattern {
    /** One side of the dot, with the only name that it can match if it has no wildcard. */
    private record Part(Pattern regex, @Nullable String literal) {}

    private final String text;
    private final @Nullable Part schema;
    private final Part name;

    private NamePattern(String text, @Nullable Part schema, Part name) {
        this.text = text;
        this.schema = schema;
        this.name = name;
    }

    public static NamePattern parse(String typed) {
        String text = typed.strip();
        List<Part> parts = new ArrayList<>();
        StringBuilder regex = new StringBuilder();
        StringBuilder literal = new StringBuilder();
        boolean quoted = false;
        boolean wild = false;
        for (int i = 0; i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : '.';
            if (c == '"' && !(quoted && text.startsWith("\"", i + 1))) {
                quoted = !quoted;
            } else if (c == '.' && !quoted) {
                parts.add(part(regex.toString(), wild ? null : literal.toString()));
                regex.setLength(0);
                literal.setLength(0);
                wild = false;
            } else if (!quoted && "*?|+()[]{}^\\".indexOf(c) >= 0 && !text.startsWith("[]", i)) {
                regex.append(c == '*' ? ".*" : c == '?' ? "." : String.valueOf(c));
                wild = true;
            } else {
                i += c == '"' ? 1 : 0;
                String letter = quoted ? String.valueOf(c) : NameList.fold(String.valueOf(c));
                boolean special = c < 128 && !Character.isLetterOrDigit(c) && (quoted || c == '$' || c == '[');
                regex.append(special ? "\\" : "").append(letter);
                literal.append(letter);
            }
        }
        if (quoted || parts.size() > 2) {
            throw new IllegalArgumentException(
                    quoted ? "a double quote is not closed" : "expected name or schema.name");
        }
        return new NamePattern(text, parts.size() == 2 ? parts.get(0) : null, parts.get(parts.size() - 1));
    }

    private static Part part(String regex, @Nullable String literal) {
        if (regex.isEmpty()) {
            throw new IllegalArgumentException("a name is empty");
        }
        try {
            return new Part(Pattern.compile(regex, Pattern.DOTALL), literal);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(e.getDescription(), e);
        }
    }

    public boolean isQualified() {
        return schema != null;
    }

    /** The name after the dot, if it has no wildcard. */
    public Optional<String> literalName() {
        return Optional.ofNullable(name.literal);
    }

    /** The name before the dot, if there is one and it has no wildcard. */
    public Optional<String> literalSchema() {
        return Optional.ofNullable(schema == null ? null : schema.literal);
    }

    /** A pattern without a schema matches in every schema; the caller applies the search path. */
    public boolean matches(String schemaName, String tableName) {
        return name.regex.matcher(tableName).matches()
                && (schema == null || schema.regex.matcher(schemaName).matches());
    }

    public boolean matchesSchema(String schemaName) {
        return schema == null && name.regex.matcher(schemaName).matches();
    }

    @Override
    public String toString() {
        return text;
    }
}
