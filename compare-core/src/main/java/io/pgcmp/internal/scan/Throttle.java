package io.pgcmp.internal.scan;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How hard the run may work just now. The monitor sets it and the workers obey it. Thread-safe. */
public final class Throttle {
    private static final Duration RECHECK = Duration.ofMillis(50);
    private static final Duration MAX_BURST = Duration.ofSeconds(1);
    private static final long MAX_STEP_BYTES = 64L << 20;

    private final SessionPool sessionPool;
    private final long bytesPerSecond;
    private final Duration maxSnapshot;
    private final boolean hasLimit;
    private volatile int workers = 1;
    private volatile int maxWorkers = Integer.MAX_VALUE;
    private volatile boolean paused;

    /** When the bytes that were admitted so far are within the rate; null before the first. */
    private @Nullable Deadline withinRate;

    /** With {@code bytesPerSecond} 0, the rate has no limit. */
    public Throttle(SessionPool sessionPool, long bytesPerSecond, Duration maxSnapshot, boolean paused) {
        this.sessionPool = sessionPool;
        this.bytesPerSecond = bytesPerSecond;
        this.maxSnapshot = maxSnapshot;
        this.paused = paused;
        hasLimit = paused || bytesPerSecond > 0;
    }

    public int workers() {
        return Math.min(workers, maxWorkers);
    }

    /** A limit that holds whatever the monitor sets. */
    public void limitWorkers(int count) {
        maxWorkers = count;
    }

    public void setWorkers(int count) {
        workers = count;
    }

    public void setPaused(boolean paused) {
        this.paused = paused;
    }

    /** Whether a hard limit is set, so that scans must go in steps. */
    public boolean hasLimit() {
        return hasLimit;
    }

    /** How much one step of a scan should read. */
    public long stepBytes() {
        return bytesPerSecond == 0 ? MAX_STEP_BYTES : Math.max(1 << 16, Math.min(MAX_STEP_BYTES, bytesPerSecond / 4));
    }

    /** Waits, for as long as it takes, until no limit on load or lag holds. For those who have no snapshot yet. */
    public void awaitRoom() {
        while (paused) {
            sessionPool.sleep(RECHECK);
        }
    }

    /** Waits until so many more bytes may be read. Fails, to be retried, rather than keep a snapshot for too long. */
    public void admit(long bytes) {
        for (Deadline deadline = Deadline.after(maxSnapshot); paused; sessionPool.sleep(RECHECK)) {
            if (deadline.hasPassed()) {
                throw new PgcmpException("let go of a snapshot after waiting longer than --max-snapshot").retryable();
            }
        }
        pace(bytes);
    }

    /** The same for the rate alone. */
    public void pace(long bytes) {
        if (bytesPerSecond > 0) {
            sessionPool.sleep(reserve(bytes));
        }
    }

    /** Time spent reading counts toward the next step's wait, but a long pause earns no burst. */
    private synchronized Duration reserve(long bytes) {
        Deadline from = withinRate == null
                ? Deadline.after(Duration.ZERO)
                : withinRate.plus(MAX_BURST).hasPassed() ? Deadline.after(MAX_BURST.negated()) : withinRate;
        Duration cost = Duration.ofNanos((long) (1e9 * (double) bytes / (double) bytesPerSecond));
        withinRate = from.plus(cost);
        // A long scan that cannot be cut delays the next one: waiting first would only hold its snapshot longer.
        return from.plus(cost.compareTo(MAX_BURST) < 0 ? cost : MAX_BURST).remaining();
    }
}
