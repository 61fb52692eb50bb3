package io.pgcmp.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.compare.Copies;
import io.pgcmp.compare.Lookup;
import io.pgcmp.compare.Rows;
import io.pgcmp.compare.Snapshots;
import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.settle.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows that both sides were seen to have under one key, and the edits that would make them equal. */
final class Sighting {
    /** A difference, with all the fields of its row on side 1. */
    record Mend(Difference difference, @Nullable List<@Nullable String> row1, Edit edit) {}

    private final Mapping mapping;
    private final Rows rows;
    private final List<@Nullable String> key;
    private final Copies copies;
    private final Pair<List<List<@Nullable String>>> found = new Pair<>(new ArrayList<>(1), new ArrayList<>(1));
    private final List<Mend> mends = new ArrayList<>(1);
    private String snapshot1 = "";

    private Sighting(Mapping mapping, Rows rows, List<@Nullable String> key) {
        this.mapping = mapping;
        this.rows = rows;
        this.key = key;
        copies = new Copies(rows);
    }

    /** Reads side 2 and then side 1, as settling does; both at once where nothing flows between them. */
    static Map<List<@Nullable String>, Sighting> read(
            Sessions sessions, Mapping mapping, List<List<@Nullable String>> keys) {
        Lookup lookup = new Lookup(mapping.plan());
        Map<List<@Nullable String>, Sighting> sightings = new LinkedHashMap<>(2 * keys.size());
        for (List<@Nullable String> key : keys) {
            sightings.put(key, new Sighting(mapping, lookup.rows(), key));
        }
        Consumer<Session> read = session -> {
            Side side = session.side();
            String snapshot = begin(session, mapping.plan());
            if (side == Side.ONE) {
                sightings.values().forEach(sighting -> sighting.snapshot1 = snapshot);
            }
            lookup.read(
                    session,
                    sightings.keySet(),
                    mapping.extraFields(side),
                    (List<@Nullable String> row, boolean selected) -> {
                        Sighting sighting =
                                requireNonNull(sightings.get(lookup.rows().key(row)));
                        sighting.found.get(side).add(row);
                        sighting.copies.add(side, row, selected);
                    });
            session.commit();
        };
        if (Link.of(mapping.plan()) == Link.NONE) {
            sessions.each(read);
        } else {
            read.accept(sessions.side2());
            read.accept(sessions.side1());
        }
        sightings.values().forEach(Sighting::judge);
        return sightings;
    }

    /** Returns the transaction's snapshot. */
    static String begin(Session session, TablePlan plan) {
        Snapshots.begin(session, plan);
        return session.script(Destination.PREFER_INDEXES + "; SELECT pg_current_snapshot() AS snapshot")
                .get(0)
                .get(0)
                .text("snapshot");
    }

    private void judge() {
        Pair<Function<List<@Nullable String>, List<@Nullable String>>> takers = Pair.of(this::taker);
        copies.differences(difference -> {
            List<@Nullable String> shown1 = difference.row1();
            List<@Nullable String> shown2 = difference.row2();
            List<@Nullable String> row1 = shown1 == null ? null : takers.side1().apply(shown1);
            List<@Nullable String> row2 = shown2 == null ? null : takers.side2().apply(shown2);
            mends.add(new Mend(difference, row1, mapping.edit(difference, row1, row2)));
        });
    }

    /** Hands out each of a side's rows once, by the values that a difference shows of it. */
    private Function<List<@Nullable String>, List<@Nullable String>> taker(Side side) {
        List<List<@Nullable String>> all = found.get(side);
        if (all.size() <= 1) {
            return (List<@Nullable String> shown) -> all.get(0);
        }
        Map<List<@Nullable String>, Deque<List<@Nullable String>>> byShown = new HashMap<>();
        for (List<@Nullable String> row : all) {
            byShown.computeIfAbsent(requireNonNull(rows.difference(row, null).row1()), shown -> new ArrayDeque<>())
                    .add(row);
        }
        return (List<@Nullable String> shown) ->
                requireNonNull(byShown.get(shown)).remove();
    }

    List<@Nullable String> key() {
        return key;
    }

    /** The snapshot in which side 1 was read. */
    String snapshot1() {
        return snapshot1;
    }

    /** All that were seen. */
    List<Difference> differences() {
        List<Difference> differences = new ArrayList<>(1);
        copies.differences(differences::add);
        return differences;
    }

    /** What is still to be mended. Whoever gives up on a difference removes it. */
    List<Mend> mends() {
        return mends;
    }

    List<List<@Nullable String>> rows(Side side) {
        return found.get(side);
    }

    /** Whether neither side has a row. */
    boolean isEmpty() {
        return found.side1().isEmpty() && found.side2().isEmpty();
    }

    /** Whether side 2 has the same row twice. */
    boolean hasIdenticalRows() {
        int count = found.side2().size();
        return count > 1 && Set.copyOf(edits().present()).size() < count;
    }

    boolean makes(Edit.Kind kind) {
        return mends.stream().anyMatch(mend -> mend.edit.kind() == kind);
    }

    KeyEdits edits() {
        List<String> present = new ArrayList<>(1);
        for (List<@Nullable String> row : found.side2()) {
            present.add(mapping.digest(row));
        }
        return new KeyEdits(present, mends.stream().map(Mend::edit).toList());
    }
}
