package io.pgcmp.internal.settle;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Note;
import java.time.Duration;
import java.util.Set;

/** How far replication of a table had come, and when. */
public record TimedLsnSample(TablePlan plan, LsnSample reading, long nanos) {
    public static final long SECOND = 1_000_000_000;

    /** Where nothing can be confirmed, waiting only serves to clear the rows that are in flight. */
    private static final Duration MAX_WAIT_TO_CLEAR = Duration.ofSeconds(8);

    public TimedLsnSample(TablePlan plan, LsnSample reading) {
        this(plan, reading, System.nanoTime());
    }

    static Duration settleTime(TablePlan plan) {
        return plan.mode() == ReplicationMode.UNKNOWN_SOURCE && !plan.limits().settleGiven()
                ? MAX_WAIT_TO_CLEAR
                : plan.limits().settleTime();
    }

    static Note unsettled(TablePlan plan, String cause) {
        return Note.Code.UNSETTLED.note(
                "some rows did not settle within " + Units.time(settleTime(plan)) + ": " + cause);
    }

    /** Whether a difference that has stood still since the earlier mark is drift. */
    public boolean confirms(TimedLsnSample earlier) {
        return reading.hasDelivered(earlier.reading)
                && (plan.mode() != ReplicationMode.BY_TIME
                        || nanos - earlier.nanos >= settleTime(plan).toNanos());
    }

    /** Whether copies that have stood still since the earlier mark can be counted on both sides. */
    public boolean allowsCounting(TimedLsnSample earlier) {
        return hasLsns(plan)
                ? confirms(earlier)
                : nanos - earlier.nanos >= Math.min(SECOND, settleTime(plan).toNanos() / 4);
    }

    public static boolean hasLsns(TablePlan plan) {
        return plan.mode() == ReplicationMode.SUBSCRIPTION || plan.mode() == ReplicationMode.STANDBY;
    }

    /** When a wait that starts now ends. {@code stalls} are the LSNs at which side 2 has been waited for in vain. */
    public long deadline(Set<Long> stalls) {
        long most = settleTime(plan).toNanos();
        return nanos + (stalls.contains(reading.applied()) ? Math.min(most, SECOND / 4) : most);
    }

    /** Call when the wait that began at {@code first} has run out. */
    public void noteStall(TimedLsnSample first, Set<Long> stalls) {
        long applied = reading.applied();
        if (applied >= 0 && applied == first.reading.applied() && applied < first.reading.written()) {
            stalls.add(applied);
        }
    }
}
