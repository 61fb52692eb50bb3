package io.pgcmp.repair;

import static java.util.stream.Collectors.joining;

import io.pgcmp.model.Sql;
import io.pgcmp.model.Texts;
import io.pgcmp.report.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Texts by column, to be handed to a statement as a table. */
final class Grid {
    private final Map<String, List<? extends @Nullable Object>> columns = new LinkedHashMap<>();

    private final int size;

    Grid(int size) {
        this.size = size;
    }

    Grid add(String name, List<? extends @Nullable Object> values) {
        columns.put(Sql.name(name), values);
        return this;
    }

    /** Adds these columns as the edits are to leave them. */
    Grid add(Destination destination, Collection<String> names, List<Edit> edits) {
        List<String> all = destination.names();
        List<Texts> rows = new ArrayList<>(edits.size());
        for (String name : names) {
            rows.clear();
            for (Edit edit : edits) {
                rows.add(edit.source(name));
            }
            add(name, Texts.column(rows, all.indexOf(name)));
        }
        return this;
    }

    /** The entry of a WITH clause, in the form that the server parses fastest. Rows are numbered from 1. */
    String compact() {
        StringJoiner fields = new StringJoiner(", ", "SELECT ", ")").add("generate_series(1, " + size + ")");
        columns.values().forEach(values -> fields.add("unnest(" + Sql.array(values) + ")"));
        return head() + fields;
    }

    /** The same with a row to a line, each followed by its remark unless that is empty. */
    String readable(List<String> remarks) {
        StringBuilder sql = new StringBuilder(head()).append("VALUES\n");
        for (int i = 0; i < size; i++) {
            sql.append("  (").append(i + 1);
            for (List<? extends @Nullable Object> values : columns.values()) {
                Object value = values.get(i);
                sql.append(", ").append(value == null ? "NULL" : printable(value.toString()));
            }
            sql.append(i + 1 < size ? ")," : ")");
            sql.append(remarks.get(i).isEmpty() ? "" : " -- " + remarks.get(i)).append('\n');
        }
        return sql.append(')').toString();
    }

    private String head() {
        return "change (pgcmp_row"
                + columns.keySet().stream().map(name -> ", " + name).collect(joining()) + ") AS MATERIALIZED (";
    }

    /** The escapes that make a text printable are those of an E string, so they stay single in it. */
    private static String printable(String value) {
        return Sql.literal(Text.printable(value)).replace("\\\\", "\\");
    }
}
