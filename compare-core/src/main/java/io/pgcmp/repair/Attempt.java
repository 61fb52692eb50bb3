package io.pgcmp.repair;

import io.pgcmp.compare.Allowance;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Texts;
import io.pgcmp.replication.ReplicationMode;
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
final class Attempt {
    private static final String MOVING = "the row kept changing";

    private final TableRepair table;
    private final TableRepair.Round round;
    private final Sessions sessions;
    private final Mapping mapping;

    /** Held back, so that a batch which is tried again on a new connection counts nothing twice. */
    private final List<Runnable> outcome = new ArrayList<>();

    Attempt(TableRepair table, TableRepair.Round round, Sessions sessions) {
        this.table = table;
        this.round = round;
        this.sessions = sessions;
        mapping = table.preparation.mapping();
    }

    /** Returns what records the rows that were not written. */
    Runnable run(List<List<Order.Candidate>> batch, Allowance allowance) {
        List<Texts> keys = new ArrayList<>(batch.size());
        for (List<Order.Candidate> group : batch) {
            for (Order.Candidate candidate : group) {
                keys.add(candidate.key());
            }
        }
        Map<Texts, Sighting> sightings = Sighting.read(sessions, mapping, keys, allowance);
        List<Outlet.Group> groups = allowance.isExceeded() ? List.of() : groups(batch, sightings);

        Optional<Predicate<Sighting>> clear = table.standstill.awaitApplied(sessions, Outlet.Group.sightings(groups));
        if (clear.isEmpty()) {
            groups.forEach(group -> leave(group, false, "side 2 did not catch up with side 1 within --settle"));
        } else {
            List<Outlet.Group> ready = without(groups, clear.get().negate());
            round.halving.run(sessions.side2(), ready, this::write, this::refused);
        }
        return () -> {
            synchronized (round) {
                outcome.forEach(Runnable::run);
            }
        };
    }

    private List<Outlet.Group> groups(List<List<Order.Candidate>> batch, Map<Texts, Sighting> sightings) {
        Exchanges exchanges = round.gathering;
        if (exchanges != null && mapping.replacesAny()) {
            batch.forEach(group -> gather(group.get(0), sightings, exchanges));
        }

        Set<Sighting> unconfirmed =
                mapping.plan().mode() == ReplicationMode.BY_TIME ? unconfirmed(batch, sightings) : Set.of();
        setAside(sightings.values());
        List<Outlet.Group> groups = new ArrayList<>(batch.size());
        for (List<Order.Candidate> candidates : batch) {
            Outlet.Group group = new Outlet.Group(candidates, new ArrayList<>(1), new ArrayList<>(1));
            for (Order.Candidate candidate : candidates) {
                Sighting sighting = sightings.remove(candidate.key());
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
    private static Set<Sighting> unconfirmed(List<List<Order.Candidate>> batch, Map<Texts, Sighting> sightings) {
        Set<Sighting> unconfirmed = new HashSet<>();
        batch.stream().flatMap(List::stream).forEach(candidate -> {
            Sighting sighting = sightings.get(candidate.key());
            if (sighting != null && Order.hash(sighting.differences()) != candidate.seen()) {
                unconfirmed.add(sighting);
            }
        });
        return unconfirmed;
    }

    private void gather(Order.Candidate candidate, Map<Texts, Sighting> sightings, Exchanges exchanges) {
        Sighting sighting = sightings.get(candidate.key());
        if (sighting != null && sighting.makes(Edit.Kind.REPLACE)) {
            sightings.remove(candidate.key());
            outcome.add(() -> exchanges.add(candidate, sighting.differences()));
        }
    }

    private void setAside(Collection<Sighting> sightings) {
        boolean indexed = !mapping.destination().index().isEmpty();
        List<Sighting.Mend> mends = new ArrayList<>(sightings.size());
        for (Sighting sighting : sightings) {
            // The index and the digest cannot tell such rows apart, so a write to one would strike them all.
            boolean corrupt = indexed && sighting.hasIdenticalRows();
            for (Sighting.Mend mend : sighting.mends()) {
                mend.refusal = corrupt ? Transaction.CORRUPT : objection(mend.edit);
                mends.add(mend);
            }
        }
        table.preparation
                .fit()
                .check(sessions.side2(), mends, (mend, why) -> mend.refusal = table.remainder.words(why));
        for (Sighting.Mend mend : mends) {
            String reason = mend.refusal;
            if (reason != null) {
                outcome.add(() -> table.remainder.add(mapping.plan().asKnown(mend.difference()), reason));
            }
        }
        sightings.forEach(sighting -> sighting.mends().removeIf(mend -> mend.refusal != null));
    }

    private @Nullable String objection(Edit edit) {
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
    private void write(List<Outlet.Group> groups) {
        Set<Sighting> outdated = table.context.outlet().write(sessions, mapping, table.standstill, groups);
        if (outdated.isEmpty()) {
            table.count(Written.of(Outlet.Group.edits(groups)));
            return;
        }
        List<Outlet.Group> rest = without(groups, outdated::contains);
        int half = rest.size() / 2;
        round.halving.run(sessions.side2(), rest.subList(0, half), this::write, this::refused);
        round.halving.run(sessions.side2(), rest.subList(half, rest.size()), this::write, this::refused);
    }

    /** Puts off the groups in which a row has moved, and returns the others. */
    private List<Outlet.Group> without(List<Outlet.Group> groups, Predicate<Sighting> moved) {
        List<Outlet.Group> rest = new ArrayList<>();
        for (Outlet.Group group : groups) {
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

    private void refused(Outlet.Group group, PgcmpException failure) {
        boolean locked = Halving.isLock(failure);
        if (!round.last && (locked || Halving.isTaken(failure))) {
            putOff(group, locked);
        } else {
            leave(
                    group,
                    true,
                    locked ? "another transaction has the row locked on side 2" : table.remainder.words(failure));
        }
    }

    private void putOff(Outlet.Group group, boolean worthWaiting) {
        outcome.add(() -> {
            round.again.add(group.candidates());
            round.worthWaiting |= worthWaiting;
        });
    }

    private void leave(Outlet.Group group, boolean settled, String reason) {
        for (Sighting sighting : group.sightings()) {
            for (Sighting.Mend mend : sighting.mends()) {
                outcome.add(() -> table.remainder.add(
                        settled ? mend.difference() : mend.difference().unsettled(), reason));
            }
        }
    }
}
