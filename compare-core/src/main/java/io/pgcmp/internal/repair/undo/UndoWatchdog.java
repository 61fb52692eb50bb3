package io.pgcmp.internal.repair.undo;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Cuts an undo's connection once it has gone silent, unless a second one sees that its statement is only slow. */
final class UndoWatchdog implements AutoCloseable {
    private static final String AT_WORK = """
            SELECT FROM pg_catalog.pg_stat_activity WHERE pid = %d AND wait_event_type IS DISTINCT FROM 'Client'""";

    private final Session session;
    private final ConnectionFactory dsn;
    private final Duration timeout;
    private final CountDownLatch closed = new CountDownLatch(1);

    UndoWatchdog(Session session, ConnectionFactory dsn, Duration timeout) {
        this.session = session;
        this.dsn = dsn;
        this.timeout = timeout;
    }

    /** Returns once this is closed. */
    void watch() {
        try {
            for (long earlier = -1; !closed.await(timeout.toNanos(), TimeUnit.NANOSECONDS); ) {
                long call = session.pendingCall();
                // An answer may be on its way just as the backend is seen idle, so it gets one more timeout to arrive.
                if (call >= 0 && call == earlier) {
                    session.abort(new PgcmpException("side 2 has been silent for " + Units.time(timeout))
                            .hint("Check the network, or raise --net-timeout."));
                }
                earlier = call < 0 || isAtWork() ? -1 : call;
            }
        } catch (InterruptedException e) {
            throw WorkerPool.interrupted(e);
        }
    }

    private boolean isAtWork() {
        try (Session observer = new Session(dsn, Side.TWO)) {
            observer.call(connection -> {
                connection.setNetworkTimeout(Runnable::run, (int) Math.min(Integer.MAX_VALUE, timeout.toMillis()));
                return true;
            });
            return !observer.query(AT_WORK.formatted(session.backendPid())).isEmpty();
        } catch (PgcmpException e) {
            // A server that refuses one more connection is still there.
            return !e.sqlState().matches("08001|08006");
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
