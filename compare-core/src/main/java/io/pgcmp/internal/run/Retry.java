package io.pgcmp.internal.run;

import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.Listener;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Does work again after a failure that may pass: a lost connection, a recovery conflict, having yielded to DDL. */
public final class Retry {
    private static final int MAX_RETRIES = 7;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration TURN_PAUSE = Duration.ofMillis(300);
    public static final Duration MAX_UNREACHABLE = Duration.ofSeconds(20);

    private final SessionPool sessionPool;
    private final Listener listener;

    /** Once a server has stayed away for one table, the others do not each wait for it again. */
    private volatile @Nullable PgcmpException gone;

    Retry(SessionPool sessionPool, Listener listener) {
        this.sessionPool = sessionPool;
        this.listener = listener;
    }

    boolean serverIsGone() {
        return gone != null;
    }

    /** Runs the work on a pair of sessions; {@code what} names it in the notice of a retry. */
    public <T> T with(String what, Function<SessionPair, T> work) {
        return repeat(
                what,
                connected -> sessionPool.with(sessions -> {
                    connected.run();
                    return work.apply(sessions);
                }));
    }

    /** The same for work that borrows its own sessions, and runs its argument whenever it has got some. */
    <T> T repeat(String what, Function<Runnable, T> work) {
        long reached = System.nanoTime();
        for (int retries = 0; ; retries++) {
            PgcmpException known = gone;
            if (known != null) {
                throw known;
            }
            AtomicBoolean connected = new AtomicBoolean();
            try {
                return work.apply(() -> connected.set(true));
            } catch (PgcmpException e) {
                sessionPool.checkRunning();
                if (e.sqlState().equals(SqlStates.TOO_MANY_CONNECTIONS)
                        && !sessionPool.lent(Side.ONE).isEmpty()) {
                    // There is room for fewer workers than was thought, so they take turns for as long as it takes.
                    retries = -1;
                    sessionPool.sleep(TURN_PAUSE);
                    reached = System.nanoTime();
                    continue;
                }
                reached = connected.get() ? System.nanoTime() : reached;
                if (!SqlStates.isTransient(e)
                        || retries == MAX_RETRIES
                        || System.nanoTime() - reached > MAX_UNREACHABLE.toNanos()) {
                    gone = connected.get() ? gone : e;
                    throw e;
                }
                listener.notice("retrying " + what + ": " + e.getMessage());
                sessionPool.sleep(FIRST_PAUSE.multipliedBy(1L << retries));
            }
        }
    }
}
