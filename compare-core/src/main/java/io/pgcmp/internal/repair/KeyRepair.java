package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.recheck.KeyObservation;
import io.pgcmp.internal.recheck.KeyObserver;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.recheck.RowsOfKey;
import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowDigests;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows that both sides were seen to have under one key, and the edits that would make them equal. */
final class KeyRepair implements KeyObserver.ObservedKey {

    /** The rows of a difference, with all their fields, and the edit that repairs it. */
    final class RowRepair {
        final @Nullable TextTuple row1;
        private final @Nullable TextTuple row2;
        RowEdit edit;

        /** Why it must not be written. */
        @Nullable
        String refusal;

        private RowRepair(@Nullable TextTuple row1, @Nullable TextTuple row2) {
            this.row1 = row1;
            this.row2 = row2;
            Difference difference = difference();
            observation.addDifference(difference.kind());
            edit = mapping.edit(difference, row1, row2);
        }

        /** Whether side 2's row is one that the filters leave out there. */
        boolean isOutsideFilter() {
            return row2 != null && !found.side2().isSelected(row2);
        }

        Difference difference() {
            return mapping.rows().difference(row1, row2);
        }
    }

    private final ColumnMapping mapping;
    private final TextTuple key;
    private final Pair<SeenRows> found;
    private final RowDigests present = new RowDigests();
    private final List<RowRepair> rowRepairs = new ArrayList<>(1);
    private final KeyObservation observation;
    private String snapshot1 = "";

    private KeyRepair(ColumnMapping mapping, TextTuple key) {
        this.mapping = mapping;
        this.key = key;
        found = new Pair<>(new SeenRows(mapping.rows()), new SeenRows(mapping.rows()));
        observation = new KeyObservation(mapping.rows().comparedFields());
    }

    /** Returns nothing if the rows exceed the budget. */
    static Map<TextTuple, KeyRepair> read(
            SessionPair sessions,
            KeyObserver observer,
            ColumnMapping mapping,
            List<TextTuple> keys,
            MemoryBudget budget) {

        Map<TextTuple, KeyRepair> byKey = new LinkedHashMap<>(2 * keys.size());
        keys.forEach(key -> byKey.put(key, new KeyRepair(mapping, key)));
        // Whether a standby on side 1 has caught up is asked again before the batch commits.
        observer.observe(sessions, byKey, mapping::extraFields, budget);

        Pair<Map<TextTuple, SeenRows>> readAgain = Pair.of(side -> new HashMap<>());
        for (KeyRepair keyRepair : byKey.values()) {
            Pair<SeenRows> found = keyRepair.found;
            if (found.both(SeenRows::holdsAll)) {
                continue;
            }
            for (Side side : Side.values()) {
                if (found.get(side).expectSurplus(found.get(side.other()))) {
                    readAgain.get(side).put(keyRepair.key, found.get(side));
                }
            }
        }
        String snapshot1 = snapshot(sessions.side1());
        sessions.each(session -> {
            readSurplus(session, mapping, readAgain.get(session.side()), budget);
            session.commit();
        });
        if (budget.isExceeded()) {
            return Map.of();
        }

        for (KeyRepair keyRepair : byKey.values()) {
            keyRepair.snapshot1 = snapshot1;
            keyRepair.compare();
        }
        return byKey;
    }

    @Override
    public KeyObservation observation() {
        return observation;
    }

    @Override
    public boolean keep(Side side, TextTuple row, boolean selected) {
        if (side == Side.TWO) {
            present.add(Long.parseLong(mapping.digest(row)));
        }
        return found.get(side).add(row, selected);
    }

    /** In the snapshot of the first reading. */
    private static void readSurplus(
            Session session, ColumnMapping mapping, Map<TextTuple, SeenRows> byKey, MemoryBudget budget) {
        KeyReader.RowHandler add = budget.guard((row, selected) ->
                requireNonNull(byKey.get(mapping.rows().key(row))).addIfSurplus(row, selected));
        mapping.reader().read(session, byKey.keySet(), mapping.extraFields(session.side()), add);
    }

    static String snapshot(Session session) {
        return session.one("SELECT pg_catalog.txid_current_snapshot() AS snapshot")
                .text("snapshot");
    }

    private void compare() {
        RowsOfKey copies = new RowsOfKey(mapping.rows());
        found.side1().addTo(copies, Side.ONE);
        found.side2().addTo(copies, Side.TWO);
        copies.unequal((one, two) -> rowRepairs.add(
                new RowRepair(found.side1().take(one), found.side2().take(two))));
        copies.discard();
    }

    TextTuple key() {
        return key;
    }

    /** The snapshot in which side 1 was read. */
    String snapshot1() {
        return snapshot1;
    }

    /** The differences that are still to be repaired. */
    List<Difference> differences() {
        return rowRepairs.stream().map(RowRepair::difference).toList();
    }

    /** What is still to be repaired. Whoever gives up on a difference removes it. */
    List<RowRepair> rowRepairs() {
        return rowRepairs;
    }

    /** Whether side 2 has the same row twice. */
    boolean hasIdenticalRows() {
        return present.size() > 1 && present.stream().distinct().count() < present.size();
    }

    boolean makes(RowEdit.Operation kind) {
        for (RowRepair rowRepair : rowRepairs) {
            if (rowRepair.edit.kind() == kind) {
                return true;
            }
        }
        return false;
    }

    KeyEdits edits() {
        List<RowEdit> edits = new ArrayList<>(rowRepairs.size());
        rowRepairs.forEach(rowRepair -> edits.add(rowRepair.edit));
        return new KeyEdits(present, edits);
    }
}
