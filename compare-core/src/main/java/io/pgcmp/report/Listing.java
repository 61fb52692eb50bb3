package io.pgcmp.report;

import io.pgcmp.model.Difference;
import io.pgcmp.model.TableResult;
import java.io.IOException;

/** The order in which a diff file of either form lists a table's rows: the confirmed ones, then the unsettled. */
interface Listing {
    void add(TableResult table, Difference difference) throws IOException;

    default void addAll(TableResult table) throws IOException {
        boolean anyUnsettled = false;
        for (Difference difference : table.differences()) {
            if (difference.settled()) {
                add(table, difference);
            } else {
                anyUnsettled = true;
            }
        }
        if (anyUnsettled) {
            for (Difference difference : table.differences()) {
                if (!difference.settled()) {
                    add(table, difference);
                }
            }
        }
    }
}
