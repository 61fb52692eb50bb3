package io.pgcmp.internal.cutover;

import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Side;

/**
 * A snapshot of one side, kept so that other sessions can see later what it saw. Its session holds no lock and runs
 * nothing, so it is not the pool's, whose workers would wait for it where connections are few.
 *
 * @param id what {@code SET TRANSACTION SNAPSHOT} takes
 * @param text changes whenever a transaction that has written ends, in any database of the cluster
 * @param lsn the insert LSN, read after the snapshot was taken
 * @param time by the server's clock
 */
record HeldSnapshot(Session session, String id, String text, long lsn, String time) implements AutoCloseable {
    /** The newer name of this function came with 13. */
    static final String CURRENT = "SELECT txid_current_snapshot()::text AS snapshot";

    static HeldSnapshot take(SessionPool sessionPool, Side side, SessionSettings settings) {
        Session session = new Session(sessionPool.connections(side), side);
        try {
            String sql = CURRENT + ", pg_export_snapshot() AS id, now()::text AS time, " + ReplicationProgress.WRITTEN
                    + " AS lsn";
            ResultRow row = session.begin(settings, sql).get(0).get(0);
            return new HeldSnapshot(session, row.text("id"), row.text("snapshot"), row.number("lsn"), row.text("time"));
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    Side side() {
        return session.side();
    }

    /** Whether any transaction that has written has ended since. */
    boolean isOutdated(Session other, SessionSettings settings) {
        return !other.once(settings, CURRENT).get(0).text("snapshot").equals(text);
    }

    @Override
    public void close() {
        session.close();
    }
}
