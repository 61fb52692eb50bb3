package io.pgcmp.internal.run;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;

/** The result of a table whose rows could not be read or written. */
public final class TableFailure {
    private TableFailure() {}

    /** The server does not say that a cast which failed is one that pgcmp made for the row filter. */
    public static TableResult of(TablePlan plan, PgcmpException failure) {
        if (plan.castsForRowFilter() && failure.sqlState().startsWith("22") && failure.side() == Side.TWO) {
            failure.hint("The publication's row filter reads side 2's columns as side 1's types, and a value there may"
                    + " not be valid as such. Correct it, or compare all rows with --table and --as-is.");
        }
        return of(plan.name(), plan.runSettings().keysOnly(), failure);
    }

    /** The server's words for a data exception, or for one that a function raised, may quote a value. */
    public static TableResult of(String table, boolean keysOnly, PgcmpException failure) {
        if (!keysOnly || !failure.sqlState().matches("(22|23|P0)...")) {
            return TableResult.failed(table, failure);
        }
        String where = failure.side() == null ? "" : " on " + failure.side();
        return TableResult.failed(
                table,
                new PgcmpException("query failed" + where + " with SQLSTATE " + failure.sqlState())
                        .hint("The server's message may hold a value. Run without --keys-only to see it."));
    }
}
