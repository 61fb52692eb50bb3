package io.pgcmp.internal.catalog;

import io.pgcmp.internal.text.Sql;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param declared the type as the table's definition shows it
 * @param collation null for a type that has none
 * @param readable whether the role may select it
 */
public record Column(
        String name,
        DataType type,
        String declared,
        @Nullable Collation collation,
        boolean notNull,
        boolean generated,
        boolean readable) {

    Column named(String other) {
        return new Column(other, type, declared, collation, notNull, generated, readable);
    }

    public String sql() {
        return Sql.name(name);
    }
}
