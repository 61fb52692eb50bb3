package io.pgcmp.run;

import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.TableResult;

/** The result of a table whose rows could not be read or written. */
public final class TableFailure {
    private TableFailure() {}

    /** The server's words for a data exception, or for one that a function raised, may quote a value. */
    public static TableResult of(String table, Request options, PgcmpException failure) {
        if (!options.get(Options.KEYS_ONLY) || !failure.sqlState().matches("(22|23|P0)...")) {
            return TableResult.failed(table, failure);
        }
        return TableResult.failed(
                table,
                new PgcmpException(
                                failure.getMessage().replaceFirst("(?s): .*", " with SQLSTATE " + failure.sqlState()))
                        .hint("The server's message may hold a value. Run without --keys-only to see it."));
    }
}
