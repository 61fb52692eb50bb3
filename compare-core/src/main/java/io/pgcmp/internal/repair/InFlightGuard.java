package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.InFlightRule.Verdict;
import io.pgcmp.internal.recheck.KeyObservation;
import io.pgcmp.internal.recheck.KeyObserver;
import io.pgcmp.internal.recheck.TimedLsnSample;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Keeps one batch off the rows that replication is still carrying, by {@link InFlightRule}. The batch reads its keys,
 * calls {@link #awaitApplied}, writes, and commits only if {@link #changed} then finds side 1 as it was.
 */
final class InFlightGuard {
    private static final Duration MAX_WAIT_FOR_TRANSACTIONS = Duration.ofMillis(500);

    private final TablePlan plan;
    private final InFlightRule rule;
    private final KeyObserver observer;
    private final SessionPool sessionPool;

    InFlightGuard(TablePlan plan, KeyObserver observer, SessionPool sessionPool) {
        this.plan = plan;
        this.observer = observer;
        this.sessionPool = sessionPool;
        rule = InFlightRule.of(plan);
    }

    /**
     * Waits for side 2 to apply what side 1 has written so far. Returns the verdict on each key, should it not change.
     *
     * @param stalls the LSNs at which this run has already waited for side 2 in vain
     */
    Function<KeyRepair, Verdict> awaitApplied(SessionPair sessions, List<KeyRepair> keys, Set<Long> stalls) {
        if (plan.mode() != ReplicationMode.SUBSCRIPTION || keys.isEmpty()) {
            return key -> Verdict.DRIFT;
        }
        TimedLsnSample since = observer.sample(sessions);
        TimedLsnSample applied =
                await(sessions, since, since.deadline(rule.settleTime(), stalls), now -> rule.isApplied(since, now));
        if (!rule.isApplied(since, applied)) {
            stalls.add(applied.lsns().applied());
            return key -> Verdict.AWAIT_APPLY;
        }
        Predicate<TimedLsnSample> allDrift = now ->
                keys.stream().allMatch(key -> rule.decideUnchanged(key.observation(), since, now) == Verdict.DRIFT);
        TimedLsnSample last = await(sessions, applied, Deadline.after(MAX_WAIT_FOR_TRANSACTIONS), allDrift);
        return key -> rule.decideUnchanged(key.observation(), since, last);
    }

    private TimedLsnSample await(
            SessionPair sessions, TimedLsnSample first, Deadline deadline, Predicate<TimedLsnSample> condition) {
        TimedLsnSample now = first;
        for (int millis = 0; !condition.test(now) && !deadline.hasPassed(); millis = Math.min(millis + 1, 50)) {
            sessionPool.sleep(Duration.ofMillis(millis));
            now = observer.sample(sessions);
        }
        return now;
    }

    /** Reads one side's row versions again, in a transaction of its own, and returns the keys that may have changed. */
    Set<KeyRepair> changed(Session session, List<KeyRepair> keys) {
        Side side = session.side();
        if (side == Side.ONE && !observer.awaitStandby()) {
            return new HashSet<>(keys);
        }
        if (side == Side.ONE && nothingCommitted(session, keys)) {
            return Set.of();
        }
        Map<TextTuple, KeyObservation> now = observer.observeVersions(
                session, keys.stream().map(KeyRepair::key).toList());
        return keys.stream()
                .filter(key -> rule.hasChanged(side, key.observation(), requireNonNull(now.get(key.key()))))
                .collect(toSet());
    }

    /**
     * Every commit changes a primary's snapshot, so an equal one saves the read. That does not hold on a standby, whose
     * snapshot lists no transactions, nor for a missing row, whose delete may be applied before side 1 shows the commit.
     */
    private boolean nothingCommitted(Session side1, List<KeyRepair> keys) {
        if (!plan.tables().side1().physical() || plan.servers().side1().inRecovery()) {
            return false;
        }
        boolean replicated = plan.mode() != ReplicationMode.NONE
                || !plan.replication().subscriptions().isEmpty();
        String now = KeyRepair.snapshot(side1);
        return keys.stream()
                .allMatch(key -> key.snapshot1().equals(now) && !(replicated && key.makes(RowEdit.Operation.INSERT)));
    }
}
