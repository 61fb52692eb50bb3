package io.pgcmp.internal.run.budget;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.plan.Budget;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.time.InstantSource;

/** Keeps a run to {@code --max-time}: no slice starts that is not expected to end, and what still runs is cancelled. Thread-safe. */
public final class TimeLimit {
    /** Left for starting Java and writing the outputs: a tenth of the time, up to this. */
    private static final long MAX_RESERVE_MILLIS = 1000;

    /** Those take no less in a short run, so it leaves this much, or a quarter of its time if that is less. */
    private static final long MIN_RESERVE_MILLIS = 250;

    private final InstantSource clock;
    private final long end;
    private final SessionPool sessionPool;
    private boolean working;
    private boolean stopped;
    private boolean refused;

    /** The largest slice that has matched in this run. One that differs spends its time on other things. */
    private long largestBytes;

    private long largestMillis;

    /** Times are milliseconds since 1970. */
    public TimeLimit(Budget budget, InstantSource clock, long startedAt, SessionPool sessionPool) {
        this.clock = clock;
        this.sessionPool = sessionPool;
        end = budget.maxTime()
                .map(Duration::toMillis)
                .map(millis -> startedAt + millis - reserve(millis))
                .orElse(Long.MAX_VALUE);
    }

    private static long reserve(long millis) {
        return Math.max(Math.min(MAX_RESERVE_MILLIS, millis / 10), Math.min(MIN_RESERVE_MILLIS, millis / 4));
    }

    /** Does the work until it ends or is cancelled for the time. After that no query can be sent. */
    public void within(Runnable work) {
        setWorking(true);
        if (end != Long.MAX_VALUE) {
            Duration left = Duration.ofMillis(end - clock.millis());
            WorkerPool.background(() -> {
                sessionPool.sleep(left);
                stopWork();
            });
        }
        try {
            work.run();
        } catch (PgcmpException e) {
            if (!hasStopped()) {
                throw e;
            }
        } finally {
            setWorking(false);
        }
        if (!hasStopped()) {
            sessionPool.checkRunning();
        }
    }

    private synchronized void setWorking(boolean now) {
        working = now;
    }

    /** Holds the lock until the servers have been told to cancel, so that the process does not end before. */
    private synchronized void stopWork() {
        if (working) {
            sessionPool.checkRunning();
            stopped = true;
            sessionPool.stop(new PgcmpException("--max-time has passed"));
        }
    }

    public synchronized boolean hasStopped() {
        return stopped;
    }

    /** Nothing is expected of a slice that is much larger than those before it, so it may try. */
    public synchronized boolean allows(long bytes) {
        double expected = bytes > 2 * largestBytes
                ? 0
                : (double) largestMillis * (double) bytes / (double) Math.max(1, largestBytes);
        boolean allowed = expected < (double) (end - clock.millis());
        refused |= !allowed;
        return allowed;
    }

    /** Whether some work was cancelled or not begun. */
    public synchronized boolean ranOut() {
        return stopped || refused;
    }

    public synchronized void matched(long bytes, Duration elapsed) {
        if (bytes >= largestBytes * 0.9) {
            largestBytes = bytes;
            largestMillis = elapsed.toMillis();
        }
    }
}
