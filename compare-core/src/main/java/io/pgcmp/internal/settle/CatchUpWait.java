package io.pgcmp.internal.settle;

import static java.util.stream.Collectors.toCollection;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.DifferenceUse;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.TimedLsnSample;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Waits, between side 1's snapshot and side 2's, for side 2 to apply what the first shows. With a unique key that only
 * keeps the candidates few, so the wait is short. Without one, a match depends on it:
 *
 * <ol>
 *   <li>Side 1 has two copies of a row, and side 2 has lost one.
 *   <li>Side 1 deletes a copy. Both snapshots show one.
 *   <li>Side 2 applies the delete, and has none.
 * </ol>
 *
 * @param stalls the LSNs at which this run has already waited for side 2 in vain
 */
public record CatchUpWait(SessionPool sessionPool, Set<Long> stalls) {
    private static final long MIN_WAIT_MILLIS = 50;

    /** Before the repair of a large slice, where {@link UntouchedRows} can save more. It outlasts the WAL writer's delay. */
    private static final long MIN_REPAIR_WAIT_MILLIS = 1000;

    private static final long LARGE_SLICE_BYTES = 16 << 20;
    private static final long SCANNED_BYTES_PER_MILLI = 2 << 20;
    private static final Duration MAX_WAIT_FOR_VISIBILITY = Duration.ofMillis(250);

    /**
     * Whether equal snapshots of the table are a match only if no twin is in flight. Under disabled subscriptions side 2
     * does not change, so equal snapshots were equal at one time.
     */
    public static boolean needsCounting(TablePlan plan) {
        return !plan.unique() && plan.isLogicalReplica() && !plan.replication().isDisabled();
    }

    private static boolean isRequired(TablePlan plan) {
        return needsCounting(plan) && plan.mode() == ReplicationMode.SUBSCRIPTION;
    }

    /**
     * Call before side 1's snapshot. Waits until side 1 shows all that side 2 may show now, and returns whether it does.
     * Side 2 is ahead while a commit waits for a synchronous standby, or side 1 is a standby that lags. Otherwise it is so
     * only for a moment, since a commit is sent once it is flushed and becomes visible just after.
     */
    public boolean awaitSide1(TablePlan plan, Function<ReplicationProgress, LsnSample> read) {
        ServerFacts side1 = plan.servers().side1();
        boolean mayLag = side1.hasSynchronousStandby() || side1.inRecovery();
        ReplicationProgress progress = plan.progress();
        LsnSample first = read.apply(progress);
        Deadline deadline = TimedLsnSample.now(first)
                .deadline(mayLag ? InFlightRule.of(plan).settleTime() : MAX_WAIT_FOR_VISIBILITY, stalls);
        LsnSample now = first;
        for (int millis = 0;
                !Collections.disjoint(first.committing(), now.writers()) || !hasReplayed(first, now);
                millis = Math.min(millis + 1, 50)) {
            if (millis > 0 && deadline.hasPassed()) {
                if (!hasReplayed(first, now)) {
                    stalls.add(now.applied());
                }
                return !mayLag;
            }
            sessionPool.sleep(Duration.ofMillis(millis));
            now = read.apply(progress);
        }
        return true;
    }

    /** Whether side 1, which may be a standby, has reached all that side 2 had received at the earlier sample. */
    private static boolean hasReplayed(LsnSample earlier, LsnSample now) {
        return now.written() >= earlier.received();
    }

    /** Call in side 1's snapshot. Returns whether side 2 has caught up. */
    public boolean await(SessionPair sessions, Slice slice) {
        TablePlan plan = slice.plan();
        if (isRequired(plan)) {
            return start(sessions, plan).getAsBoolean();
        }
        boolean largeRepair =
                plan.runSettings().use() == DifferenceUse.REPAIR_ONLY && slice.bytes() >= LARGE_SLICE_BYTES;
        long atLeast = largeRepair ? MIN_REPAIR_WAIT_MILLIS : MIN_WAIT_MILLIS;
        // Otherwise at most about as long as the scan will take.
        long millis = Math.max(atLeast, slice.bytes() / SCANNED_BYTES_PER_MILLI);
        millis = Math.min(millis, plan.limits().settleTime().toMillis() / 4);
        return plan.progress().catchUp(sessions, sessionPool, Duration.ofMillis(millis));
    }

    /** Waits for all the tables that need counting at once, and returns those that may still have a twin in flight. */
    public List<TablePlan> awaitAll(SessionPair sessions, List<TablePlan> plans) {
        List<TablePlan> behind =
                plans.stream().filter(CatchUpWait::needsCounting).collect(toCollection(ArrayList::new));
        List<TablePlan> required =
                plans.stream().filter(CatchUpWait::isRequired).toList();
        if (!required.isEmpty()) {
            sessions.side1().begin(required.get(0).settings(), "SELECT");
            Map<TablePlan, BooleanSupplier> waits = new HashMap<>();
            required.forEach(plan -> waits.put(plan, start(sessions, plan)));
            behind.removeIf(plan -> waits.getOrDefault(plan, () -> false).getAsBoolean());
            sessions.side1().commit();
        }
        return behind;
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
            for (int millis = 0;
                    !rule.allowsCounting(awaited, now) || !hasReplayed(first.lsns(), now.lsns());
                    millis = Math.min(millis + 1, 50)) {
                if (millis > 0 && deadline.hasPassed()) {
                    if (!rule.isApplied(first, now)) {
                        stalls.add(now.lsns().applied());
                    }
                    return false;
                }
                sessionPool.sleep(Duration.ofMillis(millis));
                long endOfCommits = ReplicationProgress.endOfCommits(
                        sessions.side1(), first.taken().elapsed());
                awaited = new TimedLsnSample(awaited.lsns().upTo(endOfCommits), first.taken());
                now = TimedLsnSample.now(progress.readWithin(sessions));
            }
            return true;
        };
    }
}
