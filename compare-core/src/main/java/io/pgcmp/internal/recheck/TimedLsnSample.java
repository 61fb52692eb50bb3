package io.pgcmp.internal.recheck;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.replication.LsnSample;
import java.time.Duration;
import java.util.Set;

/** How far replication of a table had come, and when that was read. */
public record TimedLsnSample(LsnSample lsns, Stopwatch taken) {
    private static final Duration MAX_WAIT_WHEN_STALLED = Duration.ofMillis(250);

    public static TimedLsnSample now(LsnSample lsns) {
        return new TimedLsnSample(lsns, Stopwatch.start());
    }

    /**
     * When a wait for side 2 that starts with this sample ends.
     *
     * @param stalls the LSNs at which this run has already waited for side 2 in vain; it does not wait there again
     */
    public Deadline deadline(Duration timeout, Set<Long> stalls) {
        boolean shorten = stalls.contains(lsns.applied()) && timeout.compareTo(MAX_WAIT_WHEN_STALLED) > 0;
        return new Deadline(taken, shorten ? MAX_WAIT_WHEN_STALLED : timeout);
    }

    /** Call when the wait that began with {@code first} has run out. */
    public void recordStall(TimedLsnSample first, Set<Long> stalls) {
        long applied = lsns.applied();
        if (applied >= 0 && applied == first.lsns.applied() && applied < first.lsns.written()) {
            stalls.add(applied);
        }
    }
}
