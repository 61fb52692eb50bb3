package io.pgcmp.model;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One {@code --map}: side 2's name for a schema, a table or a column. The parts of both names are unquoted.
 *
 * @param side1 a schema, a schema and a table, or a schema, a table and a column
 * @param side2 one part; a table may also have its schema
 */
public record Rename(List<String> side1, List<String> side2) {
    private static final Pattern PART =
            Pattern.compile("\\G\\s*+(?:\"((?:[^\"\\x00]++|\"\")++)\"|([\\w$\\-\\P{ASCII}]++))\\s*+([.=]|\\z)");

    public Rename {
        side1 = List.copyOf(side1);
        side2 = List.copyOf(side2);
        if (side1.isEmpty() || side1.size() > 3 || side2.isEmpty() || side2.size() > (side1.size() == 2 ? 2 : 1)) {
            throw new IllegalArgumentException(
                    "expected schema=schema, schema.table=schema.table or schema.table.column=column");
        }
    }

    /** Reads {@code OLD=NEW}. As in SQL, a name folds to lower case unless it is in double quotes. */
    public static Rename parse(String text) {
        List<String> side1 = new ArrayList<>();
        List<String> side2 = new ArrayList<>();
        List<String> parts = side1;
        for (Matcher part = PART.matcher(text); part.find(); ) {
            parts.add(
                    part.group(1) == null
                            ? NameList.fold(part.group(2))
                            : part.group(1).replace("\"\"", "\""));
            if (part.group(3).isEmpty()) {
                return new Rename(side1, side2);
            }
            if (part.group(3).equals("=")) {
                if (!side2.isEmpty()) {
                    break;
                }
                parts = side2;
            }
        }
        throw new IllegalArgumentException("expected OLD=NEW, with no wildcards and any unusual name in double quotes");
    }

    /** Side 1's name, as messages show it. */
    public String oldName() {
        return shown(side1);
    }

    private static String shown(List<String> parts) {
        return parts.stream().map(TableName::shown).collect(joining("."));
    }

    /** As {@link #parse} reads it. */
    @Override
    public String toString() {
        return oldName() + "=" + shown(side2);
    }
}
