package io.pgcmp.internal.schema;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import java.time.Duration;
import java.util.List;

/** A text that changes with any DDL on a table, type or routine, and also with TRUNCATE, REFRESH and VACUUM FULL. */
public final class CatalogVersion {
    private static final String QUERY = CatalogQuery.named("version").text();

    private CatalogVersion() {}

    /** Reads it in a transaction of its own. */
    public static String read(Session session, Duration lockTimeout) {
        return session.once(SessionSettings.plain(lockTimeout), QUERY).get(0).text("version");
    }

    /** Ends the open transaction, and tells whether the catalogs are still as its snapshot showed them. */
    static boolean commitUnchanged(Session session, Duration lockTimeout) {
        List<ResultRow> before = session.query(QUERY + "; COMMIT");
        return before.get(0).text("version").equals(read(session, lockTimeout));
    }
}
