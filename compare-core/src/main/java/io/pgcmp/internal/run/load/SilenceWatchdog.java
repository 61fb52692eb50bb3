package io.pgcmp.internal.run.load;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Cuts a connection that has gone silent. A long query is silent too, so silence counts only while another connection
 * does not see the backend at work. In a comparison that other connection is the {@link LoadMonitor}'s.
 */
public final class SilenceWatchdog {
    /** The backends that are not waiting for their client. */
    static final String WORKING_PIDS =
            "ARRAY(SELECT pid::text FROM pg_stat_get_activity(NULL) WHERE wait_event_type IS DISTINCT FROM 'Client')";

    private static final Duration CHECK_INTERVAL = Duration.ofMillis(200);

    private record SilentCall(long call, Deadline deadline) {}

    private final SessionPool sessionPool;
    private final Duration timeout;
    private final Map<Session, SilentCall> silentCalls = new ConcurrentHashMap<>();
    private volatile boolean enabled = true;

    public SilenceWatchdog(SessionPool sessionPool, Duration timeout) {
        this.sessionPool = sessionPool;
        this.timeout = timeout;
    }

    /** For a run that has no monitor: checks the sessions and reads their activity until the pool is stopped. */
    public void startWithoutMonitor(SessionSettings settings) {
        WorkerPool.background(() -> sessionPool.repeatEvery(CHECK_INTERVAL, this::check));
        WorkerPool.background(() -> sessionPool.repeatEvery(timeout.dividedBy(4), () -> readActivity(settings)));
    }

    private void readActivity(SessionSettings settings) {
        String sql = "SELECT " + WORKING_PIDS + " AS pids";
        try {
            sessionPool.withReserved(sessions -> {
                sessions.each(session -> sawWorking(
                        session.side(), session.once(settings, sql).get(0).list("pids")));
                return true;
            });
            enabled = true;
        } catch (PgcmpException e) {
            couldNotReadActivity(e);
        }
    }

    /** Where the backends cannot be seen, a long query cannot be told from a dead connection, so none is cut. */
    void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    /** A server that refuses to show its backends is alive. One that cannot be reached is silent indeed. */
    void couldNotReadActivity(PgcmpException failure) {
        enabled = SqlStates.lostServer(failure);
    }

    void sawWorking(Side side, List<String> pids) {
        silentCalls.keySet().removeIf(session -> session.side() == side && session.isAmong(pids));
    }

    public void check() {
        Set<Session> waiting = new HashSet<>();
        for (SessionPair sessions : sessionPool.inUse()) {
            for (Session session : sessions.all()) {
                long call = session.pendingCall();
                if (call < 0 || !enabled) {
                    continue;
                }
                waiting.add(session);
                SilentCall silent = silentCalls.get(session);
                if (silent == null || silent.call != call) {
                    silentCalls.put(session, new SilentCall(call, Deadline.after(timeout)));
                } else if (silent.deadline.hasPassed()) {
                    sessions.abort(new PgcmpException(session.side() + " has been silent for " + Units.time(timeout))
                            .hint("Check the network, or raise --net-timeout.")
                            .sqlState(SqlStates.CONNECTION_FAILURE));
                }
            }
        }
        silentCalls.keySet().retainAll(waiting);
    }
}
