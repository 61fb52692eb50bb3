package io.pgcmp.internal.repair.sql;

import io.pgcmp.internal.text.TextTuple;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One write to one row of side 2.
 *
 * @param columns those to be written
 * @param values a text for each column of the {@link TargetTable}; with an old row, only those to be written count
 * @param was the digest that the row must still have; null for an insert
 * @param old the row as it was read, where there is one
 */
public record RowEdit(
        Operation kind,
        Set<String> columns,
        TextTuple values,
        @Nullable String was,
        @Nullable TextTuple old) {
    /** The row that has this column's value as it is to be. The key's columns find the row. */
    TextTuple source(String column) {
        return old == null || columns.contains(column) ? values : old;
    }

    public RowEdit with(int place, @Nullable String value) {
        List<@Nullable String> changed = new ArrayList<>(values);
        changed.set(place, value);
        return new RowEdit(kind, columns, TextTuple.of(changed), was, old);
    }

    /** In the order in which a batch runs them, so that a unique value is given up before it is taken. */
    public enum Operation {
        DELETE,
        UPDATE,
        /**
         * An update done by deleting all its rows and then inserting them. UPDATE checks a unique index row by row, so
         * it cannot exchange two values, and it cannot set an identity column that is GENERATED ALWAYS.
         */
        REPLACE,
        INSERT
    }
}
