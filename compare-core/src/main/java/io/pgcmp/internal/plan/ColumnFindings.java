package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;

/** The findings on a column of side 1 that cannot be compared. */
record ColumnFindings(Pair<Table> tables, Column column) {

    Finding missing() {
        String name2 = tables.side2().columnNames().onSide2(column.name());
        if (tables.side2().own().column(name2).isPresent()) {
            return finding(
                    "has no counterpart, since --map gives its name on side 2 to another column",
                    "Map it too, or leave it out with --exclude-columns.");
        }
        String add = "ALTER TABLE " + tables.side2().name().sql() + " ADD COLUMN " + Sql.name(name2) + " "
                + column.declared();
        return finding(
                "does not exist on side 2" + (name2.equals(column.name()) ? "" : " as " + Sql.name(name2)),
                column.generated() ? "Add it on side 2, with side 1's expression." : add);
    }

    Finding unfilled() {
        return finding(
                "is generated on side 1, but replication does not fill it on side 2",
                "Make it a generated column on side 2 too.");
    }

    private Finding finding(String fault, String remedy) {
        String object = tables.side1().name().withColumn(column.name());
        return Finding.blocker(Finding.ObjectKind.COLUMN, object, "column " + column.sql() + " " + fault, remedy);
    }
}
