package io.pgcmp.internal.run.load;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Cuts a connection that has gone silent. A long query is silent too, so silence counts only while the monitor does
 * not see the connection's backend at work.
 */
public final class SilenceWatchdog {
    private record Wait(long call, long since) {}

    private final SessionPool sessionPool;
    private final Duration timeout;
    private final Map<Session, Wait> waits = new ConcurrentHashMap<>();
    private volatile boolean hasNews = true;

    public SilenceWatchdog(SessionPool sessionPool, Duration timeout) {
        this.sessionPool = sessionPool;
        this.timeout = timeout;
    }

    /** Without the monitor's news, a long query cannot be told from a dead connection, and none is cut. */
    void expectNews(boolean expected) {
        hasNews = expected;
    }

    void sawAtWork(Session session) {
        waits.remove(session);
    }

    public void check() {
        long now = System.nanoTime();
        Set<Session> waiting = new HashSet<>();
        for (Side side : Side.values()) {
            for (SessionPool.Lent lent : sessionPool.lent(side)) {
                if (lent.pendingCall() < 0 || !hasNews) {
                    continue;
                }
                waiting.add(lent.session());
                Wait wait = requireNonNull(waits.merge(
                        lent.session(),
                        new Wait(lent.pendingCall(), now),
                        (old, next) -> old.call == next.call ? old : next));
                if (now - wait.since > timeout.toNanos()) {
                    lent.owner()
                            .abort(new PgcmpException(side + " has been silent for " + Units.time(timeout))
                                    .hint("Check the network, or raise --net-timeout.")
                                    .sqlState(SqlStates.CONNECTION_FAILURE));
                }
            }
        }
        waits.keySet().retainAll(waiting);
    }
}
