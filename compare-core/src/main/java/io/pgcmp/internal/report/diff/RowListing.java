package io.pgcmp.internal.report.diff;

import io.pgcmp.model.Difference;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.util.Iterator;

/** The order in which a diff file of either form lists a table's rows: the confirmed ones, then the unsettled. */
interface RowListing {
    void add(TableResult table, Difference difference) throws IOException;

    default void addAll(TableResult table) throws IOException {
        if (addAll(table, true)) {
            addAll(table, false);
        }
    }

    /** Returns whether any row was passed over. */
    private boolean addAll(TableResult table, boolean settled) throws IOException {
        boolean others = false;
        for (Iterator<Difference> rest = table.differences().iterator(); rest.hasNext(); ) {
            others |= !addIf(settled, table, rest.next()); // A variable would keep a huge row beside the next.
        }
        return others;
    }

    private boolean addIf(boolean settled, TableResult table, Difference difference) throws IOException {
        if (difference.settled() == settled) {
            add(table, difference);
        }
        return difference.settled() == settled;
    }
}
