package io.pgcmp.internal.replication;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;

/** Where a server's WAL ends, for a reader of its changes. LSNs are bytes of WAL. */
public final class WalPosition {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private static final String ENDS =
            "SELECT " + ReplicationProgress.WRITTEN + " AS written, pg_current_wal_flush_lsn() - '0/0' AS flushed";

    /** A commit flushes all that lies before it. A local one waits for no standby. */
    private static final String FLUSH =
            "SET LOCAL synchronous_commit = local; SELECT FROM pg_logical_emit_message(true, 'pgcmp', ''::text); COMMIT";

    private WalPosition() {}

    /** As PostgreSQL prints an LSN. */
    public static String text(long lsn) {
        return "%X/%X".formatted(lsn >>> 32, lsn & 0xFFFFFFFFL);
    }

    /** The LSN up to which changes can be decoded. Reads in the session's open transaction. */
    static long flushed(Session session) {
        return session.one(ENDS).number("flushed");
    }

    /**
     * Returns once all that the server had written is flushed, and so can be decoded. An asynchronous commit is visible
     * before that, and by itself the flush can take many seconds.
     */
    public static void flush(Session session, SessionSettings settings, SessionPool sessionPool) {
        ResultRow ends = session.once(settings, ENDS).get(0);
        long written = ends.number("written");
        if (ends.number("flushed") >= written) {
            return;
        }
        try {
            session.begin("READ WRITE", settings, FLUSH);
        } catch (PgcmpException e) {
            if (!SqlStates.refused(e)) {
                throw e;
            }
            session.script("ROLLBACK");
        }
        while (session.once(settings, ENDS).get(0).number("flushed") < written) {
            sessionPool.sleep(POLL_INTERVAL);
        }
    }
}
