package io.pgcmp.internal.settle;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.TimedLsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Waits, between side 1's snapshot and side 2's, for side 2 to apply what the first shows. With a unique key that only
 * keeps the candidates few, so the wait is short. Without one, a match depends on it:
 *
 * <ol>
 *   <li>Side 1 has two copies of a row, and side 2 has lost one.
 *   <li>Side 1 deletes a copy. Both snapshots show one.
 *   <li>Side 2 applies the delete, and has none.
 * </ol>
 */
public final class CatchUpWait {
    private static final long MIN_WAIT_MILLIS = 50;
    private static final long SCANNED_BYTES_PER_MILLI = 2 << 20;

    /**
     * Even an asynchronous commit is flushed within three times {@code wal_writer_delay}. What is unflushed after that
     * belongs to open transactions, and can stay so for 15 seconds.
     */
    private static final Duration TIME_TO_FLUSH_COMMITS = Duration.ofMillis(600);

    private final SessionPool sessionPool;
    private final Set<Long> stalls;

    /** @param stalls the LSNs at which this run has already waited for side 2 in vain */
    public CatchUpWait(SessionPool sessionPool, Set<Long> stalls) {
        this.sessionPool = sessionPool;
        this.stalls = stalls;
    }

    /** Whether equal snapshots of the table are a match only if side 2 had caught up between them. Under a disabled subscription side 2 does not change, so equal snapshots were equal at one time. */
    public static boolean isRequired(TablePlan plan) {
        return !plan.unique()
                && plan.mode() == ReplicationMode.SUBSCRIPTION
                && plan.replication().isEnabled();
    }

    /** Call in side 1's snapshot. Returns whether side 2 has caught up. */
    public boolean await(SessionPair sessions, Slice slice) {
        TablePlan plan = slice.plan();
        if (isRequired(plan)) {
            return start(sessions, plan).getAsBoolean();
        }
        // At most about as long as the scan will take.
        long millis = Math.min(
                Math.max(MIN_WAIT_MILLIS, slice.bytes() / SCANNED_BYTES_PER_MILLI),
                plan.limits().settleTime().toMillis() / 4);
        return plan.progress().catchUp(sessions, sessionPool, Duration.ofMillis(millis));
    }

    /** Waits for all the tables that require it at once, and returns those that are still behind. */
    public List<TablePlan> awaitAll(SessionPair sessions, List<TablePlan> plans) {
        List<TablePlan> required =
                plans.stream().filter(CatchUpWait::isRequired).toList();
        if (required.isEmpty()) {
            return List.of();
        }
        sessions.side1().begin(required.get(0).settings(), "SELECT");
        Map<TablePlan, BooleanSupplier> waits = new LinkedHashMap<>();
        required.forEach(plan -> waits.put(plan, start(sessions, plan)));
        waits.values().removeIf(BooleanSupplier::getAsBoolean);
        sessions.side1().commit();
        return List.copyOf(waits.keySet());
    }

    /** Takes the first sample now, and returns the wait for it. */
    private BooleanSupplier start(SessionPair sessions, TablePlan plan) {
        ReplicationProgress progress = plan.progress();
        InFlightRule rule = InFlightRule.of(plan);
        TimedLsnSample first = TimedLsnSample.now(progress.readWithin(sessions));
        return () -> {
            Deadline deadline = first.deadline(rule.settleTime(), stalls);
            TimedLsnSample awaited = first;
            TimedLsnSample now = first;
            for (int millis = 0; !rule.allowsCounting(awaited, now); millis = Math.min(millis + 1, 50)) {
                if (millis > 0 && deadline.hasPassed()) {
                    if (!rule.isApplied(first, now)) {
                        stalls.add(now.lsns().applied());
                    }
                    return false;
                }
                sessionPool.sleep(Duration.ofMillis(millis));
                if (first.taken().elapsed().compareTo(TIME_TO_FLUSH_COMMITS) > 0) {
                    awaited = new TimedLsnSample(
                            awaited.lsns().upTo(ReplicationProgress.flushed(sessions.side1())), first.taken());
                }
                now = TimedLsnSample.now(progress.readWithin(sessions));
            }
            return true;
        };
    }
}
