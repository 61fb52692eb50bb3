package io.pgcmp.internal.repair;

import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.WriteTransaction;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.repair.Written;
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
    Runnable run(List<List<RepairOrder.Candidate>> batch, MemoryBudget allowance) {
        List<TextTuple> keys = new ArrayList<>(batch.size());
        for (List<RepairOrder.Candidate> group : batch) {
            for (RepairOrder.Candidate candidate : group) {
                keys.add(candidate.key());
            }
        }
        Map<TextTuple, KeyRepair> sightings = KeyRepair.read(sessions, mapping, keys, allowance);
        List<RepairWriter.Group> groups = allowance.isExceeded() ? List.of() : groups(batch, sightings);

        Optional<Predicate<KeyRepair>> clear = table.standstill.awaitApplied(sessions, RepairWriter.Group.sightings(groups));
        if (clear.isEmpty()) {
            groups.forEach(group -> leave(group, false, "side 2 did not catch up with side 1 within --settle"));
        } else {
            List<RepairWriter.Group> ready = without(groups, clear.get().negate());
            round.halving.run(sessions.side2(), ready, this::write, this::refused);
        }
        return () -> {
            synchronized (round) {
                outcome.forEach(Runnable::run);
            }
        };
    }

    private List<RepairWriter.Group> groups(List<List<RepairOrder.Candidate>> batch, Map<TextTuple, KeyRepair> sightings) {
        UniqueSwapGroups exchanges = round.gathering;
        if (exchanges != null && mapping.replacesAny()) {
            batch.forEach(group -> gather(group.get(0), sightings, exchanges));
        }

        Set<KeyRepair> unconfirmed =
                mapping.plan().mode() == ReplicationMode.BY_TIME ? unconfirmed(batch, sightings) : Set.of();
        setAside(sightings.values());
        List<RepairWriter.Group> groups = new ArrayList<>(batch.size());
        for (List<RepairOrder.Candidate> candidates : batch) {
            RepairWriter.Group group = new RepairWriter.Group(candidates, new ArrayList<>(1), new ArrayList<>(1));
            for (RepairOrder.Candidate candidate : candidates) {
                KeyRepair sighting = sightings.remove(candidate.key());
                if (sighting != null && sighting.isEmpty()) {
                    outcome.add(() -> table.vanished.add(sighting.key()));
                } else if (sighting != null && !sighting.mends().isEmpty()) {
                    group.add(sighting);
                }
            }
            if (!unconfirmed.isEmpty() && group.has(unconfirmed::contains)) {
                leave(group, false, MOVING);
            } else if (!group.sightings().isEmpty()) {
                groups.add(group);
            }
        }
        return groups;
    }

    /** With no position to wait for, only the very difference that stood still for --settle is sure. */
    private static Set<KeyRepair> unconfirmed(List<List<RepairOrder.Candidate>> batch, Map<TextTuple, KeyRepair> sightings) {
        Set<KeyRepair> unconfirmed = new HashSet<>();
        batch.stream().flatMap(List::stream).forEach(candidate -> {
            KeyRepair sighting = sightings.get(candidate.key());
            if (sighting != null && RepairOrder.hash(sighting.differences()) != candidate.seen()) {
                unconfirmed.add(sighting);
            }
        });
        return unconfirmed;
    }

    private void gather(RepairOrder.Candidate candidate, Map<TextTuple, KeyRepair> sightings, UniqueSwapGroups exchanges) {
        KeyRepair sighting = sightings.get(candidate.key());
        if (sighting != null && sighting.makes(RowEdit.Kind.REPLACE)) {
            sightings.remove(candidate.key());
            outcome.add(() -> exchanges.add(candidate, sighting.differences()));
        }
    }

    private void setAside(Collection<KeyRepair> sightings) {
        boolean indexed = !mapping.destination().index().isEmpty();
        List<KeyRepair.Mend> mends = new ArrayList<>(sightings.size());
        for (KeyRepair sighting : sightings) {
            // The index and the digest cannot tell such rows apart, so a write to one would strike them all.
            boolean corrupt = indexed && sighting.hasIdenticalRows();
            for (KeyRepair.Mend mend : sighting.mends()) {
                mend.refusal = corrupt ? WriteTransaction.CORRUPT : objection(mend.edit);
                mends.add(mend);
            }
        }
        table.preparation
                .fit()
                .check(sessions.side2(), mends, (mend, why) -> mend.refusal = table.remainder.words(why));
        for (KeyRepair.Mend mend : mends) {
            String reason = mend.refusal;
            if (reason != null) {
                outcome.add(() -> table.remainder.add(mapping.plan().asKnown(mend.difference()), reason));
            }
        }
        sightings.forEach(sighting -> sighting.mends().removeIf(mend -> mend.refusal != null));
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
        Set<KeyRepair> outdated = table.context.outlet().write(sessions, mapping, table.standstill, groups);
        if (outdated.isEmpty()) {
            table.count(Written.of(RepairWriter.Group.edits(groups)));
            return;
        }
        List<RepairWriter.Group> rest = without(groups, outdated::contains);
        int half = rest.size() / 2;
        round.halving.run(sessions.side2(), rest.subList(0, half), this::write, this::refused);
        round.halving.run(sessions.side2(), rest.subList(half, rest.size()), this::write, this::refused);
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
                    locked ? "another transaction has the row locked on side 2" : table.remainder.words(failure));
        }
    }

    private void putOff(RepairWriter.Group group, boolean worthWaiting) {
        outcome.add(() -> {
            round.again.add(group.candidates());
            round.worthWaiting |= worthWaiting;
        });
    }

    private void leave(RepairWriter.Group group, boolean settled, String reason) {
        for (KeyRepair sighting : group.sightings()) {
            for (KeyRepair.Mend mend : sighting.mends()) {
                outcome.add(() -> table.remainder.add(
                        settled ? mend.difference() : mend.difference().unsettled(), reason));
            }
        }
    }
}
