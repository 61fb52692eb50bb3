package io.pgcmp.internal.run;

import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import java.time.Duration;

/** Lets side 2 catch up before its snapshot is taken, so that fewer rows need settling. One serves all slices. */
final class CatchUpWait {
    private static final long MIN_WAIT_MILLIS = 50;

    /** Without a unique key, a duplicate row that is still on its way can hide a difference. */
    private static final long MIN_KEYLESS_WAIT_MILLIS = 2000;

    private final SessionPool sessionPool;

    /** Whether side 2 failed to catch up the last time, so that long waits for it do not add up. */
    private volatile boolean lagging;

    CatchUpWait(SessionPool sessionPool) {
        this.sessionPool = sessionPool;
    }

    boolean isLagging() {
        return lagging;
    }

    /** Waits at most about as long as the scan will take. Returns whether side 2 caught up. */
    boolean await(SessionPair sessions, Slice slice) {
        TablePlan plan = slice.plan();
        boolean longWait = !plan.unique() && !lagging;
        long millis = Math.min(
                Math.max(longWait ? MIN_KEYLESS_WAIT_MILLIS : MIN_WAIT_MILLIS, slice.bytes() >> 21),
                plan.limits().settleTime().toMillis() / 4);
        boolean caughtUp = plan.progress().catchUp(sessions, sessionPool, Duration.ofMillis(millis));
        if (caughtUp || longWait) {
            lagging = !caughtUp;
        }
        return caughtUp;
    }
}
