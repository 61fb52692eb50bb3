package io.pgcmp.internal.sql;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;
import org.postgresql.jdbc.PgResultSet;

/** One row of a catalog query, by column name. */
public final class ResultRow {
    /** By OID, since the driver would ask the server about each type that it does not know. */
    private static final Set<Integer> TEXT_ARRAYS =
            Set.of(Oid.TEXT_ARRAY, Oid.NAME_ARRAY, Oid.VARCHAR_ARRAY, Oid.CHAR_ARRAY);

    private final Map<String, Integer> places;
    private final @Nullable Object[] values;

    private ResultRow(Map<String, Integer> places, @Nullable Object[] values) {
        this.places = places;
        this.values = values;
    }

    static void forEach(ResultSet results, Consumer<ResultRow> action) throws SQLException {
        ResultSetMetaData columns = results.getMetaData();
        Map<String, Integer> places = new LinkedHashMap<>();
        boolean[] arrays = new boolean[columns.getColumnCount()];
        for (int i = 0; i < arrays.length; i++) {
            places.put(columns.getColumnLabel(i + 1), i);
            arrays[i] = TEXT_ARRAYS.contains(results.unwrap(PgResultSet.class).getColumnOID(i + 1));
        }
        while (results.next()) {
            @Nullable Object[] values = new Object[arrays.length];
            for (int i = 0; i < values.length; i++) {
                String text = results.getString(i + 1);
                values[i] = arrays[i] && text != null ? results.getArray(i + 1).getArray() : text;
            }
            action.accept(new ResultRow(places, values));
        }
    }

    /** The columns' names, in order. */
    public Set<String> columns() {
        return places.keySet();
    }

    /** Whether the value is an array, and so not NULL. */
    public boolean isList(String column) {
        return value(column) instanceof String[];
    }

    public @Nullable String optional(String column) {
        return (String) value(column);
    }

    public String text(String column) {
        return requireNonNull(optional(column), column);
    }

    public long number(String column) {
        return Long.parseLong(text(column));
    }

    public long numberOr(String column, long ifNull) {
        return optional(column) == null ? ifNull : number(column);
    }

    /** NULL reads as false. */
    public boolean flag(String column) {
        return "t".equals(value(column));
    }

    /** The elements of a {@code text[]}; none for NULL. */
    public List<String> list(String column) {
        String[] elements = (String[]) value(column);
        return elements == null ? List.of() : List.of(elements);
    }

    private @Nullable Object value(String column) {
        return values[requireNonNull(places.get(column), column)];
    }
}
