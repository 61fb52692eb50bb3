package io.pgcmp.internal.repair.sql;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Texts by column, to be handed to a statement as a table. */
public final class ValuesList {
    /** A longer value goes in pieces, since a statement's text is copied many times on its way to the server. */
    private static final int MAX_PIECE_BYTES = 1 << 20;

    private final Map<String, TextTuple> columns = new LinkedHashMap<>();

    private final int size;

    public ValuesList(int size) {
        this.size = size;
    }

    public ValuesList add(String name, List<? extends @Nullable Object> values) {
        columns.put(Sql.name(name), TextTuple.of(values));
        return this;
    }

    /** Adds these columns as the edits are to leave them. */
    public ValuesList add(TargetTable target, Collection<String> names, List<RowEdit> edits) {
        List<String> all = target.names();
        List<TextTuple> rows = new ArrayList<>(edits.size());
        for (String name : names) {
            rows.clear();
            for (RowEdit edit : edits) {
                rows.add(edit.source(name));
            }
            add(name, TextTuple.column(rows, all.indexOf(name)));
        }
        return this;
    }

    /**
     * The entry of a WITH clause, in the form that the server parses fastest. Rows are numbered from 1. The pieces of
     * long values are sent ahead, as settings of the session's open transaction.
     */
    public String compact(Session session) {
        StringJoiner fields = new StringJoiner(", ", "SELECT ", ")").add("generate_series(1, " + size + ")");
        AtomicInteger sent = new AtomicInteger();
        UnaryOperator<String> send = piece -> {
            String name = "pgcmp.piece_" + sent.incrementAndGet();
            session.script("SET LOCAL " + name + " = " + Sql.literal(piece));
            return "current_setting('" + name + "')";
        };
        for (TextTuple values : columns.values()) {
            if (IntStream.range(0, size).allMatch(row -> values.length(row) <= MAX_PIECE_BYTES)) {
                fields.add("unnest(" + Sql.array(values) + ")");
                continue;
            }
            StringBuilder array = new StringBuilder();
            for (int row = 0; row < size; row++) {
                array.append(row == 0 ? "" : ", ");
                value(values, row, values.length(row) > MAX_PIECE_BYTES ? send : Sql::literal, array::append);
            }
            fields.add("unnest(ARRAY[" + array + "])");
        }
        return head() + fields;
    }

    /** The same with a row to a line, each followed by its remark unless that is empty. */
    public void readable(List<String> remarks, Consumer<String> out) {
        out.accept(head() + "VALUES\n");
        for (int row = 0; row < size; row++) {
            out.accept("  (" + (row + 1));
            for (TextTuple values : columns.values()) {
                out.accept(", ");
                value(values, row, ValuesList::printable, out);
            }
            out.accept((row + 1 < size ? ")," : ")") + (remarks.get(row).isEmpty() ? "" : " -- " + remarks.get(row))
                    + "\n");
        }
        out.accept(")");
    }

    /** Puts out the SQL for one value, given that for a piece of it. */
    private static void value(TextTuple values, int row, UnaryOperator<String> piece, Consumer<String> out) {
        if (values.length(row) <= MAX_PIECE_BYTES) {
            String value = values.get(row);
            out.accept(value == null ? "NULL" : piece.apply(value));
            return;
        }
        out.accept("array_to_string(ARRAY[");
        for (int from = 0; from < values.length(row); from += MAX_PIECE_BYTES) {
            out.accept((from == 0 ? "" : ", ") + piece.apply(values.piece(row, from, from + MAX_PIECE_BYTES)));
        }
        out.accept("], '')");
    }

    private String head() {
        return "change (pgcmp_row"
                + columns.keySet().stream().map(name -> ", " + name).collect(joining()) + ") AS MATERIALIZED (";
    }

    /** The escapes that make a text printable are those of an E string, so they stay single in it. */
    private static String printable(String value) {
        return Sql.literal(Escaping.printable(value)).replace("\\\\", "\\");
    }
}
