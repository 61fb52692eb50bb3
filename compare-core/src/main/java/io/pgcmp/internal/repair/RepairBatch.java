package io.pgcmp.internal.repair;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.InFlightRule.Verdict;
import io.pgcmp.internal.recheck.KeyObservation;
import io.pgcmp.internal.recheck.KeyObserver;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.WriteTransaction;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One batch of keys: reads their rows afresh, sets aside those that must not be written, and writes the rest. */
final class RepairBatch {
    private static final String KEPT_CHANGING = "the row kept changing";

    /**
     * What the batches of one pass over the keys share.
     *
     * @param last whether keys that cannot be written now are given up
     * @param collectsSwaps whether rows that exchange unique values are handed back, to be grouped once all are known
     */
    record RepairRound(boolean last, boolean collectsSwaps, BatchBisector bisector) {}

    record UnrepairedRow(Difference difference, String reason) {}

    /** @param worthWaiting whether time may help, as with a row that is locked or changing */
    record PostponedGroup(List<RepairCandidate> candidates, boolean worthWaiting) {}

    record UniqueSwap(RepairCandidate candidate, List<Difference> differences) {}

    /**
     * What a batch did not write. It is recorded only at the end, so a batch that is retried counts nothing twice.
     *
     * @param vanished the keys under which neither side has a row any more
     * @param uncounted the keys whose copies now look equal, which a twin in flight would also cause
     */
    record BatchResult(
            List<UnrepairedRow> unrepaired,
            List<PostponedGroup> postponed,
            List<UniqueSwap> swaps,
            List<TextTuple> vanished,
            List<TextTuple> uncounted) {}

    private final RepairContext context;
    private final TableRepair table;
    private final RepairRound round;
    private final SessionPair sessions;
    private final ColumnMapping mapping;
    private final KeyObserver observer;
    private final InFlightGuard inFlightGuard;
    private final BatchResult result = new BatchResult(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

    RepairBatch(RepairContext context, TableRepair table, RepairRound round, SessionPair sessions) {
        this.context = context;
        this.table = table;
        this.round = round;
        this.sessions = sessions;
        mapping = table.preparation().mapping();
        SessionPool sessionPool = context.comparison().context().sessionPool();
        observer = new KeyObserver(mapping.plan(), mapping.reader(), sessionPool);
        inFlightGuard = new InFlightGuard(mapping.plan(), observer, sessionPool);
    }

    /** Does nothing if the rows exceed the budget. */
    BatchResult run(List<List<RepairCandidate>> batch, MemoryBudget budget) {
        List<TextTuple> keys = new ArrayList<>(batch.size());
        batch.forEach(group -> group.forEach(candidate -> keys.add(candidate.key())));
        Map<TextTuple, KeyRepair> byKey = KeyRepair.read(sessions, observer, mapping, keys, budget);
        if (budget.isExceeded()) {
            return result;
        }
        if (round.collectsSwaps && mapping.replacesAny()) {
            batch.forEach(group -> collectSwap(group.get(0), byKey));
        }
        List<KeyGroup> groups = groups(batch, byKey);

        Function<KeyRepair, Verdict> verdicts =
                inFlightGuard.awaitApplied(sessions, KeyGroup.keyRepairs(groups), context.stalls());
        if (groups.stream().anyMatch(group -> group.has(key -> verdicts.apply(key) == Verdict.AWAIT_APPLY))) {
            groups.forEach(group -> giveUp(group, false, "side 2 did not catch up with side 1 within --settle"));
        } else {
            writeBisecting(postponing(groups, key -> verdicts.apply(key) != Verdict.DRIFT));
        }
        return result;
    }

    private void collectSwap(RepairCandidate candidate, Map<TextTuple, KeyRepair> byKey) {
        KeyRepair keyRepair = byKey.get(candidate.key());
        if (keyRepair != null && keyRepair.makes(RowEdit.Operation.REPLACE)) {
            byKey.remove(candidate.key());
            result.swaps.add(new UniqueSwap(candidate, keyRepair.differences()));
        }
    }

    /** The groups that have something to write. */
    private List<KeyGroup> groups(List<List<RepairCandidate>> batch, Map<TextTuple, KeyRepair> byKey) {
        InFlightRule rule = InFlightRule.of(mapping.plan());
        Set<KeyRepair> unconfirmed = rule.mode() == ReplicationMode.BY_TIME ? unconfirmed(batch, byKey) : Set.of();
        removeRefusedRows(byKey.values());
        List<KeyGroup> groups = new ArrayList<>(batch.size());
        for (List<RepairCandidate> candidates : batch) {
            KeyGroup group = new KeyGroup(candidates, new ArrayList<>(1), new ArrayList<>(1));
            for (RepairCandidate candidate : candidates) {
                KeyRepair keyRepair = byKey.remove(candidate.key());
                if (keyRepair == null) {
                    continue;
                }
                KeyObservation seen = keyRepair.observation();
                if (!keyRepair.rowRepairs().isEmpty()) {
                    group.add(keyRepair);
                } else if (seen.isAbsent(Side.ONE) && seen.isAbsent(Side.TWO)) {
                    result.vanished.add(keyRepair.key());
                } else if (rule.needsCounting(seen)) {
                    result.uncounted.add(keyRepair.key());
                }
            }
            if (!unconfirmed.isEmpty() && group.has(unconfirmed::contains)) {
                giveUp(group, false, KEPT_CHANGING);
            } else if (!group.keyRepairs().isEmpty()) {
                groups.add(group);
            }
        }
        return groups;
    }

    /** With no LSN to wait for, only the very difference that stayed unchanged for --settle is confirmed. */
    private static Set<KeyRepair> unconfirmed(List<List<RepairCandidate>> batch, Map<TextTuple, KeyRepair> byKey) {
        Set<KeyRepair> unconfirmed = new HashSet<>();
        batch.stream().flatMap(List::stream).forEach(candidate -> {
            KeyRepair keyRepair = byKey.get(candidate.key());
            if (keyRepair != null && RepairOrder.hash(keyRepair.differences()) != candidate.differencesHash()) {
                unconfirmed.add(keyRepair);
            }
        });
        return unconfirmed;
    }

    private void removeRefusedRows(Collection<KeyRepair> keyRepairs) {
        boolean indexed = !mapping.target().index().isEmpty();
        List<KeyRepair.RowRepair> rowRepairs = new ArrayList<>(keyRepairs.size());
        Map<TextTuple, String> collisions = collisions(keyRepairs);
        for (KeyRepair keyRepair : keyRepairs) {
            // The index and the digest cannot tell such rows apart, so a write to one would change them all.
            boolean corrupt = indexed && keyRepair.hasIdenticalRows();
            for (KeyRepair.RowRepair rowRepair : keyRepair.rowRepairs()) {
                rowRepair.refusal = corrupt
                        ? WriteTransaction.CORRUPT
                        : collisions.getOrDefault(keyRepair.key(), table.refusal(rowRepair));
                rowRepairs.add(rowRepair);
            }
        }
        AssignmentCastCheck castCheck = table.preparation().castCheck();
        UnrepairedRows reasons = table.unrepaired();
        castCheck.check(sessions.side2(), rowRepairs, (row, failure) -> row.refusal = reasons.reason(failure));
        for (KeyRepair.RowRepair rowRepair : rowRepairs) {
            if (rowRepair.refusal != null) {
                result.unrepaired.add(
                        new UnrepairedRow(mapping.plan().asKnown(rowRepair.difference()), rowRepair.refusal));
            }
        }
        keyRepairs.forEach(keyRepair -> keyRepair.rowRepairs().removeIf(rowRepair -> rowRepair.refusal != null));
    }

    /** Why a key's row must not be overwritten, for those keys that another source has too, or may have. */
    private Map<TextTuple, String> collisions(Collection<KeyRepair> keyRepairs) {
        Set<TextTuple> keys = keyRepairs.stream()
                .filter(key -> key.makes(RowEdit.Operation.UPDATE) || key.makes(RowEdit.Operation.REPLACE))
                .map(KeyRepair::key)
                .collect(Collectors.toSet());
        Map<TextTuple, String> reasons = new HashMap<>();
        TablePlan plan = mapping.plan();
        boolean mayCollide = !keys.isEmpty() && RepairGuard.hasOneRowAKey(plan);
        for (TablePlan other : mayCollide ? table.otherSources() : List.<TablePlan>of()) {
            if (!other.layout().hasKeysOf(plan.layout())) {
                // These keys cannot be looked up there, so only a filter can tell whose row it is.
                String doubt = "the row may be that of table \"" + other.name()
                        + "\", whose key has other columns or types; give both one --key, or repair this table alone";
                keyRepairs.stream()
                        .filter(key -> keys.contains(key.key())
                                && (plan.tableSettings().ignoresExtra()
                                        || key.rowRepairs().stream().anyMatch(KeyRepair.RowRepair::isOutsideFilter)))
                        .forEach(key -> reasons.putIfAbsent(key.key(), doubt));
                continue;
            }
            String reason = "table \"" + other.name() + "\" has the same key, and side 2 can hold only one of the rows";
            KeyReader reader = new KeyReader(other);
            Snapshots.begin(sessions.side1(), other);
            reader.readFields(sessions.side1(), keys, other.keyFields(Side.ONE), (row, selected) -> {
                if (selected) {
                    reasons.put(reader.rows().key(row), reason);
                }
            });
            sessions.side1().commit();
        }
        return reasons;
    }

    private void writeBisecting(List<KeyGroup> groups) {
        round.bisector.run(sessions.side2(), groups, this::write, this::refused);
    }

    /** After a rollback the rest is written in two halves, since a shorter transaction gives fewer rows time to change. */
    private void write(List<KeyGroup> groups) {
        Set<KeyRepair> changed = context.writer().write(sessions, mapping, inFlightGuard, groups);
        if (changed.isEmpty()) {
            // Counted at once and not in the result: these rows stay written if the rest of the batch fails.
            table.count(KeyEdits.count(KeyGroup.edits(groups)));
            return;
        }
        List<KeyGroup> rest = postponing(groups, changed::contains);
        writeBisecting(rest.subList(0, rest.size() / 2));
        writeBisecting(rest.subList(rest.size() / 2, rest.size()));
    }

    /** Postpones the groups that have a key in flight, and returns the others. */
    private List<KeyGroup> postponing(List<KeyGroup> groups, Predicate<KeyRepair> inFlight) {
        List<KeyGroup> rest = new ArrayList<>();
        for (KeyGroup group : groups) {
            if (!group.has(inFlight)) {
                rest.add(group);
            } else if (round.last) {
                giveUp(group, false, KEPT_CHANGING);
            } else {
                result.postponed.add(new PostponedGroup(group.candidates(), true));
            }
        }
        return rest;
    }

    private void refused(KeyGroup group, PgcmpException failure) {
        boolean locked = BatchBisector.isLock(failure);
        if (!round.last && (locked || BatchBisector.isTaken(failure))) {
            result.postponed.add(new PostponedGroup(group.candidates(), locked));
        } else if (locked) {
            giveUp(group, true, "another transaction has the row locked on side 2");
        } else {
            giveUp(group, true, table.unrepaired().reason(failure));
        }
    }

    private void giveUp(KeyGroup group, boolean confirmed, String reason) {
        for (KeyRepair keyRepair : group.keyRepairs()) {
            for (Difference difference : keyRepair.differences()) {
                result.unrepaired.add(new UnrepairedRow(confirmed ? difference : difference.unsettled(), reason));
            }
        }
    }
}
