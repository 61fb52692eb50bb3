package io.pgcmp.internal.repair;

import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.WriteTransaction;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.PgcmpException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One batch: reads its rows afresh, sets aside those that must not be written, and writes the rest. */
final class RepairBatch {
    private static final String MOVING = "the row kept changing";

    private final TableRepair table;
    private final TableRepair.Round round;
    private final SessionPair sessions;
    private final ColumnMapping mapping;

    /** Held back, so that a batch which is tried again on a new connection counts nothing twice. */
    private final List<Runnable> outcome = new ArrayList<>();

    RepairBatch(TableRepair table, TableRepair.Round round, SessionPair sessions) {
        this.table = table;
        this.round = round;
        this.sessions = sessions;
        mapping = table.preparation.mapping();
    }

    /** Returns what records the rows that were not written. */
    Runnable run(List<List<RepairOrder.Candidate>> batch, MemoryBudget budget) {
        List<TextTuple> keys = new ArrayList<>(batch.size());
        for (List<RepairOrder.Candidate> group : batch) {
            for (RepairOrder.Candidate candidate : group) {
                keys.add(candidate.key());
            }
        }
        Map<TextTuple, KeyRepair> keyRepairs = KeyRepair.read(sessions, mapping, keys, budget);
        List<RepairWriter.Group> groups = budget.isExceeded() ? List.of() : groups(batch, keyRepairs);

        Optional<Predicate<KeyRepair>> clear =
                table.inFlightGuard.awaitApplied(sessions, RepairWriter.Group.keyRepairs(groups));
        if (clear.isEmpty()) {
            groups.forEach(group -> leave(group, false, "side 2 did not catch up with side 1 within --settle"));
        } else {
            List<RepairWriter.Group> ready = without(groups, clear.get().negate());
            round.bisector.run(sessions.side2(), ready, this::write, this::refused);
        }
        return () -> {
            synchronized (round) {
                outcome.forEach(Runnable::run);
            }
        };
    }

    private List<RepairWriter.Group> groups(
            List<List<RepairOrder.Candidate>> batch, Map<TextTuple, KeyRepair> keyRepairs) {
        UniqueSwapGroups exchanges = round.gathering;
        if (exchanges != null && mapping.replacesAny()) {
            batch.forEach(group -> gather(group.get(0), keyRepairs, exchanges));
        }

        Set<KeyRepair> unconfirmed =
                mapping.plan().mode() == ReplicationMode.BY_TIME ? unconfirmed(batch, keyRepairs) : Set.of();
        setAside(keyRepairs.values());
        List<RepairWriter.Group> groups = new ArrayList<>(batch.size());
        for (List<RepairOrder.Candidate> candidates : batch) {
            RepairWriter.Group group = new RepairWriter.Group(candidates, new ArrayList<>(1), new ArrayList<>(1));
            for (RepairOrder.Candidate candidate : candidates) {
                KeyRepair keyRepair = keyRepairs.remove(candidate.key());
                if (keyRepair != null && keyRepair.isEmpty()) {
                    outcome.add(() -> table.vanished.add(keyRepair.key()));
                } else if (keyRepair != null && !keyRepair.rowRepairs().isEmpty()) {
                    group.add(keyRepair);
                }
            }
            if (!unconfirmed.isEmpty() && group.has(unconfirmed::contains)) {
                leave(group, false, MOVING);
            } else if (!group.keyRepairs().isEmpty()) {
                groups.add(group);
            }
        }
        return groups;
    }

    /** With no position to wait for, only the very difference that stood still for --settle is sure. */
    private static Set<KeyRepair> unconfirmed(
            List<List<RepairOrder.Candidate>> batch, Map<TextTuple, KeyRepair> keyRepairs) {
        Set<KeyRepair> unconfirmed = new HashSet<>();
        batch.stream().flatMap(List::stream).forEach(candidate -> {
            KeyRepair keyRepair = keyRepairs.get(candidate.key());
            if (keyRepair != null && RepairOrder.hash(keyRepair.differences()) != candidate.seen()) {
                unconfirmed.add(keyRepair);
            }
        });
        return unconfirmed;
    }

    private void gather(
            RepairOrder.Candidate candidate, Map<TextTuple, KeyRepair> keyRepairs, UniqueSwapGroups exchanges) {
        KeyRepair keyRepair = keyRepairs.get(candidate.key());
        if (keyRepair != null && keyRepair.makes(RowEdit.Operation.REPLACE)) {
            keyRepairs.remove(candidate.key());
            outcome.add(() -> exchanges.add(candidate, keyRepair.differences()));
        }
    }

    private void setAside(Collection<KeyRepair> keyRepairs) {
        boolean indexed = !mapping.target().index().isEmpty();
        List<KeyRepair.RowRepair> rowRepairs = new ArrayList<>(keyRepairs.size());
        for (KeyRepair keyRepair : keyRepairs) {
            // The index and the digest cannot tell such rows apart, so a write to one would strike them all.
            boolean corrupt = indexed && keyRepair.hasIdenticalRows();
            for (KeyRepair.RowRepair rowRepair : keyRepair.rowRepairs()) {
                rowRepair.refusal = corrupt ? WriteTransaction.CORRUPT : objection(rowRepair.edit);
                rowRepairs.add(rowRepair);
            }
        }
        table.preparation
                .fit()
                .check(
                        sessions.side2(),
                        rowRepairs,
                        (rowRepair, why) -> rowRepair.refusal = table.unrepaired.words(why));
        for (KeyRepair.RowRepair rowRepair : rowRepairs) {
            String reason = rowRepair.refusal;
            if (reason != null) {
                outcome.add(() -> table.unrepaired.add(mapping.plan().asKnown(rowRepair.difference()), reason));
            }
        }
        keyRepairs.forEach(keyRepair -> keyRepair.rowRepairs().removeIf(rowRepair -> rowRepair.refusal != null));
    }

    private @Nullable String objection(RowEdit edit) {
        return switch (edit.kind()) {
            case DELETE -> table.keepsExtraRows.orElse(null);
            case UPDATE, REPLACE -> edit.columns().isEmpty() ? "only generated columns differ" : null;
            case INSERT ->
                table.lacksColumns
                        ? "the row belongs in a child table with columns of its own; repair that table"
                        : null;
        };
    }

    /** Each rollback drops the rows that moved. A long batch gives more of them time to, so then it is halved. */
    private void write(List<RepairWriter.Group> groups) {
        Set<KeyRepair> outdated = table.context.writer().write(sessions, mapping, table.inFlightGuard, groups);
        if (outdated.isEmpty()) {
            table.count(KeyEdits.count(RepairWriter.Group.edits(groups)));
            return;
        }
        List<RepairWriter.Group> rest = without(groups, outdated::contains);
        int half = rest.size() / 2;
        round.bisector.run(sessions.side2(), rest.subList(0, half), this::write, this::refused);
        round.bisector.run(sessions.side2(), rest.subList(half, rest.size()), this::write, this::refused);
    }

    /** Puts off the groups in which a row has moved, and returns the others. */
    private List<RepairWriter.Group> without(List<RepairWriter.Group> groups, Predicate<KeyRepair> moved) {
        List<RepairWriter.Group> rest = new ArrayList<>();
        for (RepairWriter.Group group : groups) {
            if (!group.has(moved)) {
                rest.add(group);
            } else if (round.last) {
                leave(group, false, MOVING);
            } else {
                putOff(group, true);
            }
        }
        return rest;
    }

    private void refused(RepairWriter.Group group, PgcmpException failure) {
        boolean locked = BatchBisector.isLock(failure);
        if (!round.last && (locked || BatchBisector.isTaken(failure))) {
            putOff(group, locked);
        } else {
            leave(
                    group,
                    true,
                    locked ? "another transaction has the row locked on side 2" : table.unrepaired.words(failure));
        }
    }

    private void putOff(RepairWriter.Group group, boolean worthWaiting) {
        outcome.add(() -> {
            round.again.add(group.candidates());
            round.worthWaiting |= worthWaiting;
        });
    }

    private void leave(RepairWriter.Group group, boolean settled, String reason) {
        for (KeyRepair keyRepair : group.keyRepairs()) {
            for (KeyRepair.RowRepair rowRepair : keyRepair.rowRepairs()) {
                outcome.add(() -> table.unrepaired.add(
                        settled
                                ? rowRepair.difference()
                                : rowRepair.difference().unsettled(),
                        reason));
            }
        }
    }
}
