package io.pgcmp.internal.scan;

import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.time.Duration;

/** How hard the run may work just now. The monitor sets it and the workers obey it. Thread-safe. */
public final class Throttle {
    private static final Duration RECHECK = Duration.ofMillis(50);
    private static final long MAX_CREDIT_NANOS = 1_000_000_000;
    private static final long LARGEST_STEP_BYTES = 64L << 20;

    private final SessionPool sessionPool;
    private final long bytesASecond;
    private final long maxHeldNanos;
    private final boolean paced;
    private volatile int workers = 1;
    private volatile boolean held;
    private boolean started;
    private long paidUntil;

    public Throttle(Request request, SessionPool sessionPool) {
        this.sessionPool = sessionPool;
        bytesASecond = request.find(Options.MAX_RATE).orElse(0L);
        maxHeldNanos = request.get(Options.MAX_SNAPSHOT).toNanos();
        // Until the monitor has looked, a limit on load or lag must be taken to hold.
        held = request.has(Options.MAX_LAG) || request.has(Options.MAX_ACTIVE);
        paced = held || bytesASecond > 0;
    }

    public int workers() {
        return workers;
    }

    public void setWorkers(int count) {
        workers = count;
    }

    public void hold(boolean wait) {
        held = wait;
    }

    /** Whether a hard limit is set, so that scans must go in steps. */
    public boolean paced() {
        return paced;
    }

    /** How much one step of a scan should read. */
    public long stepBytes() {
        return bytesASecond == 0
                ? LARGEST_STEP_BYTES
                : Math.max(1 << 16, Math.min(LARGEST_STEP_BYTES, bytesASecond / 4));
    }

    /** Waits, for as long as it takes, until no limit on load or lag holds. For those who have no snapshot yet. */
    public void awaitRoom() {
        while (held) {
            sessionPool.sleep(RECHECK);
        }
    }

    /** Waits until so many more bytes may be read. Fails, to be retried, rather than keep a snapshot for too long. */
    public void admit(long bytes) {
        for (long since = System.nanoTime(); held; sessionPool.sleep(RECHECK)) {
            if (System.nanoTime() - since > maxHeldNanos) {
                throw new PgcmpException("let go of a snapshot after waiting longer than " + Options.MAX_SNAPSHOT)
                        .retryable();
            }
        }
        if (bytesASecond > 0) {
            sessionPool.sleep(Duration.ofNanos(pay(bytes)));
        }
    }

    /** Time spent reading counts toward the next step's wait, but a long pause earns no burst. */
    private synchronized long pay(long bytes) {
        long now = System.nanoTime();
        long from = started ? now + Math.max(paidUntil - now, -MAX_CREDIT_NANOS) : now;
        started = true;
        paidUntil = from + (long) (1e9 * (double) bytes / (double) bytesASecond);
        // A scan that cannot be cut is paid for afterwards: waiting first would only hold its snapshot longer.
        return Math.min(paidUntil, from + MAX_CREDIT_NANOS) - now;
    }
}
