package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Log;
import io.pgcmp.model.Listener;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Does work again after a failure that may pass: a lost connection, a recovery conflict, having yielded to DDL. */
public final class Retry {
    private static final int MAX_RETRIES = 7;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration PAUSE_FOR_SESSIONS = Duration.ofMillis(300);
    public static final Duration MAX_UNREACHABLE = Duration.ofSeconds(20);

    private final SessionPool sessionPool;
    private final Listener listener;

    /** Once one table has given up on a server, the others fail at once instead of each waiting for it. */
    private volatile @Nullable PgcmpException unreachable;

    public Retry(SessionPool sessionPool, Listener listener) {
        this.sessionPool = sessionPool;
        this.listener = listener;
    }

    boolean serverIsGone() {
        return unreachable != null;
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
        Deadline giveUp = Deadline.after(MAX_UNREACHABLE);
        for (int retries = 0; ; retries++) {
            PgcmpException known = unreachable;
            if (known != null) {
                throw known;
            }
            AtomicBoolean connected = new AtomicBoolean();
            try {
                return work.apply(() -> connected.set(true));
            } catch (PgcmpException e) {
                sessionPool.checkRunning();
                if (e.sqlState().equals(SqlStates.TOO_MANY_CONNECTIONS)
                        && !sessionPool.inUse().isEmpty()) {
                    // The server has room for fewer workers than was thought, so they take turns, with no time limit.
                    retries = -1;
                    sessionPool.sleep(PAUSE_FOR_SESSIONS);
                    giveUp = Deadline.after(MAX_UNREACHABLE);
                    continue;
                }
                giveUp = connected.get() ? Deadline.after(MAX_UNREACHABLE) : giveUp;
                if (!SqlStates.isTransient(e) || retries == MAX_RETRIES || giveUp.hasPassed()) {
                    unreachable = connected.get() ? unreachable : e;
                    throw e;
                }
                Log.debug("retry %d of %s after SQLSTATE %s", retries + 1, what, e.sqlState());
                listener.notice("retrying " + what + ": " + e.getMessage());
                sessionPool.sleep(FIRST_PAUSE.multipliedBy(1L << retries));
            }
        }
    }
}
