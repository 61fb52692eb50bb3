package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Tells which sighted rows have stood still for long enough that their difference is not one that replication is
 * carrying. Side 2 must have applied all that side 1 showed, and side 1's rows must not have moved since.
 */
final class InFlightGuard {
    private static final Duration MAX_WAIT_FOR_WRITERS = Duration.ofMillis(500);
    private static final Duration MAX_WAIT_WHEN_STALLED = Duration.ofMillis(250);

    private final ColumnMapping mapping;
    private final TablePlan plan;
    private final SessionPool sessionPool;
    private final ReplicationProgress progress;
    private final Set<Long> stalls;

    /** @param stalls positions at which side 2 has been waited for in vain, which the whole run shares */
    InFlightGuard(ColumnMapping mapping, SessionPool sessionPool, Set<Long> stalls) {
        this.mapping = mapping;
        this.sessionPool = sessionPool;
        this.stalls = stalls;
        plan = mapping.plan();
        progress = plan.progress();
    }

    /**
     * Waits for side 2 to apply what side 1 has written so far. If it does, returns a test for the sightings that a
     * transaction still open on side 1 cannot have touched: side 2 can show a commit before side 1 does.
     */
    Optional<Predicate<KeyRepair>> awaitApplied(SessionPair sessions, List<KeyRepair> keyRepairs) {
        if (plan.mode() != ReplicationMode.SUBSCRIPTION || keyRepairs.isEmpty()) {
            return Optional.of(keyRepair -> true);
        }
        LsnSample since = progress.read(sessions);
        Duration patience = stalls.contains(since.applied())
                ? MAX_WAIT_WHEN_STALLED
                : plan.limits().settleTime();
        LsnSample caughtUp = await(sessions, since, patience, now -> now.hasDelivered(since));
        if (!caughtUp.hasDelivered(since)) {
            stalls.add(caughtUp.applied());
            return Optional.empty();
        }
        Set<String> awaited = new HashSet<>();
        keyRepairs.forEach(keyRepair -> awaited.addAll(mustOutlast(keyRepair, since)));
        LsnSample last =
                await(sessions, caughtUp, MAX_WAIT_FOR_WRITERS, now -> Collections.disjoint(awaited, now.writers()));
        return Optional.of(keyRepair -> Collections.disjoint(mustOutlast(keyRepair, since), last.writers()));
    }

    private List<String> mustOutlast(KeyRepair keyRepair, LsnSample since) {
        boolean hasXmax = keyRepair.versions(Side.ONE).hasXmax();
        if (hasXmax && keyRepair.makes(RowEdit.Operation.INSERT)) {
            return since.writers();
        }
        return hasXmax || keyRepair.makes(RowEdit.Operation.DELETE) ? since.committing() : List.of();
    }

    private LsnSample await(SessionPair sessions, LsnSample first, Duration most, Predicate<LsnSample> enough) {
        Deadline deadline = Deadline.after(most);
        LsnSample now = first;
        for (int nap = 0; !enough.test(now) && !deadline.hasPassed(); nap = Math.min(nap + 1, 50)) {
            sessionPool.sleep(Duration.ofMillis(nap));
            now = progress.read(sessions);
        }
        return now;
    }

    /** Reads one side's row versions again, in a transaction of its own, and returns the sightings that are outdated. */
    Set<KeyRepair> moved(Session session, List<KeyRepair> keyRepairs) {
        Side side = session.side();
        if (side == Side.ONE && !standbyIsCaughtUp()) {
            return new HashSet<>(keyRepairs);
        }
        if (side == Side.ONE && cannotHaveMoved(session, keyRepairs)) {
            return Set.of();
        }
        Snapshots.begin(session, plan);

        Map<TextTuple, RowVersions> versions = versions(session, keyRepairs);
        session.commit();
        Set<KeyRepair> moved = new HashSet<>();
        for (KeyRepair keyRepair : keyRepairs) {
            // A delete that side 2 has applied, and side 1 does not show yet, changes only xmax. So does a mere lock.
            boolean xmax = keyRepair.makes(RowEdit.Operation.INSERT);
            if (keyRepair.versions(side).sum(xmax)
                    != requireNonNull(versions.get(keyRepair.key())).sum(xmax)) {
                moved.add(keyRepair);
            }
        }
        return moved;
    }

    private Map<TextTuple, RowVersions> versions(Session session, List<KeyRepair> keyRepairs) {
        Side side = session.side();
        int keyFields = plan.key().size();
        List<String> fields = new ArrayList<>(plan.fields(side).subList(0, keyFields));
        fields.addAll(mapping.versionSql(side));
        Map<TextTuple, RowVersions> versions = new LinkedHashMap<>();
        keyRepairs.forEach(keyRepair -> versions.put(keyRepair.key(), new RowVersions()));
        mapping.lookup()
                .readFields(
                        session,
                        versions.keySet(),
                        fields,
                        (row, selected) -> requireNonNull(versions.get(row.first(keyFields)))
                                .add(row));
        return versions;
    }

    /**
     * Every commit changes a primary's snapshot. A standby's does not list its open transactions, and where
     * replication feeds side 2, an insert must also know of a delete that has yet to commit.
     */
    private boolean cannotHaveMoved(Session side1, List<KeyRepair> keyRepairs) {
        boolean fed = plan.mode() != ReplicationMode.NONE
                || !plan.replication().subscriptions().isEmpty();
        if (!plan.tables().side1().physical() || plan.servers().side1().inRecovery()) {
            return false;
        }
        String now = KeyRepair.snapshot(side1);
        return keyRepairs.stream()
                .allMatch(each -> each.snapshot1().equals(now) && !(fed && each.makes(RowEdit.Operation.INSERT)));
    }

    /** A standby on side 1 can be behind side 2. Takes other sessions, since side 2's is inside a batch. */
    private boolean standbyIsCaughtUp() {
        if (!plan.servers().side1().inRecovery() || plan.mode() != ReplicationMode.SUBSCRIPTION) {
            return true;
        }
        return sessionPool.with(sessions -> {
            LsnSample since = progress.read(sessions);
            Predicate<LsnSample> caughtUp = now -> now.written() >= since.received();
            return caughtUp.test(await(sessions, since, MAX_WAIT_FOR_WRITERS, caughtUp));
        });
    }
}
