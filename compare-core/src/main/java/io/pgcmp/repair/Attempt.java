package io.pgcmp.repair;

import io.pgcmp.connect.Sessions;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.settle.Link;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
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
    Runnable run(List<List<Order.Candidate>> batch) {
        List<Outlet.Group> groups = read(batch);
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

    private List<Outlet.Group> read(List<List<Order.Candidate>> batch) {
        List<List<@Nullable String>> keys = new ArrayList<>();
        batch.forEach(
                group -> group.forEach(candidate -> keys.add(candidate.wanted().key())));
        Map<List<@Nullable String>, Sighting> sightings = Sighting.read(sessions, mapping, keys);
        setAside(sightings.values());
        sightings.values().stream()
                .filter(Sighting::isEmpty)
                .forEach(sighting -> outcome.add(() -> table.vanished.add(sighting.key())));
        boolean timed = Link.of(mapping.plan()) == Link.TIMED;
        List<Outlet.Group> groups = new ArrayList<>();
        for (List<Order.Candidate> candidates : batch) {
            Outlet.Group group = new Outlet.Group(candidates, new ArrayList<>(1));
            boolean confirmed = true;
            for (Order.Candidate candidate : candidates) {
                Sighting sighting = sightings.remove(candidate.wanted().key());
                if (sighting != null && !sighting.mends().isEmpty()) {
                    group.sightings().add(sighting);
                    // With no position to wait for, only the very difference that stood still for --settle is sure.
                    confirmed &= !timed || Order.hash(sighting.differences()) == candidate.seen();
                }
            }
            if (!confirmed) {
                leave(group, false, MOVING);
            } else if (!group.sightings().isEmpty()) {
                groups.add(group);
            }
        }
        return groups;
    }

    private void setAside(Collection<Sighting> sightings) {
        IdentityHashMap<Sighting.Mend, String> reasons = new IdentityHashMap<>();
        List<Sighting.Mend> mends = new ArrayList<>();
        sightings.forEach(sighting -> mends.addAll(sighting.mends()));
        for (Sighting.Mend mend : mends) {
            if (mend.edit().kind() == Edit.Kind.DELETE) {
                table.keepsExtraRows.ifPresent(reason -> reasons.put(mend, reason));
            } else if (mend.edit().kind() != Edit.Kind.INSERT
                    && mend.edit().columns().isEmpty()) {
                reasons.put(mend, "only generated columns differ");
            }
        }
        if (!mapping.destination().index().isEmpty()) {
            // The index and the digest cannot tell such rows apart, so a write to one would strike them all.
            sightings.stream()
                    .filter(Sighting::hasIdenticalRows)
                    .forEach(sighting -> sighting.mends().forEach(mend -> reasons.put(mend, Transaction.CORRUPT)));
        }
        table.preparation
                .fit()
                .check(sessions.side2(), mends, (mend, why) -> reasons.put(mend, table.remainder.words(why)));
        for (Sighting.Mend mend : mends) {
            String reason = reasons.get(mend);
            if (reason != null) {
                outcome.add(() -> table.remainder.add(mend.difference(), reason));
            }
        }
        sightings.forEach(sighting -> sighting.mends().removeIf(reasons::containsKey));
    }

    /** Each rollback drops the rows that moved. A long batch gives more of them time to, so then it is halved. */
    private void write(List<Outlet.Group> groups) {
        Set<Sighting> outdated = table.context.outlet().write(sessions, mapping, table.standstill, groups);
        if (outdated.isEmpty()) {
            table.count(Written.of(
                    Outlet.Group.sightings(groups).stream().map(Sighting::edits).toList()));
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
            if (group.sightings().stream().noneMatch(moved)) {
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
