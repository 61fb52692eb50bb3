package io.pgcmp.repair;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One write to one row of side 2.
 *
 * @param columns those to be written
 * @param values a text for each column of the {@link Destination}; those of the key find the row
 * @param was the digest that the row must still have; null for an insert
 * @param old the row as it was read, where there is one
 */
record Edit(
        Kind kind,
        List<String> columns,
        List<@Nullable String> values,
        @Nullable String was,
        @Nullable List<@Nullable String> old) {

    /** In the order in which a batch runs them, so that a unique value is given up before it is taken. */
    enum Kind {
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
