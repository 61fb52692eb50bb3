package io.pgcmp.internal.run;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;

/** The result of a table whose rows could not be read or written. */
public final class TableFailure {
    private TableFailure() {}

    /** Adds a hint where a cast may have failed that pgcmp made for the row filter, since the server cannot say so. */
    public static TableResult of(TablePlan plan, PgcmpException failure) {
        if (plan.castsForRowFilter() && failure.sqlState().startsWith("22") && failure.side() == Side.TWO) {
            failure.hint("The publication's row filter reads side 2's columns as side 1's types, and a value there may"
                    + " not be valid as such. Correct it, or compare all rows with --table and --as-is.");
        }
        return of(plan.name(), plan.runSettings().keysOnly(), failure);
    }

    /** With {@code keysOnly}, the server's message is left out wherever it may quote a value. */
    public static TableResult of(String table, boolean keysOnly, PgcmpException failure) {
        if (!keysOnly || !SqlStates.mayQuoteValue(failure)) {
            return TableResult.failed(table, failure);
        }
        String where = failure.side() == null ? "" : " on " + failure.side();
        return TableResult.failed(
                table,
                new PgcmpException("query failed" + where + " with SQLSTATE " + failure.sqlState())
                        .hint("The server's message may hold a value. Run without --keys-only to see it."));
    }
}
