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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

        Difference difference() {
            return mapping.reader().rows().difference(row1, row2);
        }
    }

    private final ColumnMapping mapping;
    private final TextTuple key;
    private final Pair<SeenRows> found = new Pair<>(new SeenRows(), new SeenRows());
    private final RowDigests present = new RowDigests();
    private final List<RowRepair> rowRepairs = new ArrayList<>(1);
    private final KeyObservation observation;
    private String snapshot1 = "";

    /** The held rows that do not pass the filters, by identity. The keys of a batch share it. */
    private final Set<TextTuple> unselected;

    private KeyRepair(ColumnMapping mapping, TextTuple key, Set<TextTuple> unselected) {
        this.mapping = mapping;
        this.key = key;
        this.unselected = unselected;
        observation = new KeyObservation(mapping.reader().rows().comparedFields());
    }

    /** Returns nothing if the rows exceed the budget. */
    static Map<TextTuple, KeyRepair> read(
            SessionPair sessions,
            KeyObserver observer,
            ColumnMapping mapping,
            List<TextTuple> keys,
            MemoryBudget budget) {
        Set<TextTuple> unselected = Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
        Map<TextTuple, KeyRepair> byKey = new LinkedHashMap<>(2 * keys.size());
        keys.forEach(key -> byKey.put(key, new KeyRepair(mapping, key, unselected)));
        // Whether a standby on side 1 has caught up is asked again before the batch commits.
        observer.observe(sessions, byKey, mapping::extraFields, budget);

        Pair<Map<TextTuple, SeenRows>> readAgain = Pair.of(side -> new HashMap<>());
        for (KeyRepair keyRepair : byKey.values()) {
            Pair<SeenRows> found = keyRepair.found;
            if (found.both(SeenRows::holdsAll)) {
                continue;
            }
            for (Side side : Side.values()) {
                if (found.get(side).expectSurplus(found.get(side.other()), mapping::comparedHash)) {
                    readAgain.get(side).put(keyRepair.key, found.get(side));
                }
            }
        }
        String snapshot1 = snapshot(sessions.side1());
        sessions.each(session -> {
            readSurplus(session, mapping, readAgain.get(session.side()), budget, unselected);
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
        boolean held = found.get(side).add(row, mapping::comparedHash);
        if (held && !selected) {
            unselected.add(row);
        }
        return held;
    }

    /** In the snapshot of the first reading. Rows that compare equal count as selected if one of them is. */
    private static void readSurplus(
            Session session,
            ColumnMapping mapping,
            Map<TextTuple, SeenRows> byKey,
            MemoryBudget budget,
            Set<TextTuple> unselected) {
        KeyReader reader = mapping.reader();
        reader.read(session, byKey.keySet(), mapping.extraFields(session.side()), budget.guard((row, selected) -> {
            SeenRows rows = requireNonNull(byKey.get(reader.rows().key(row)));
            int before = rows.held.size();
            TextTuple equal = rows.holdIfSurplus(row, mapping.comparedHash(row));
            boolean held = rows.held.size() > before;
            if (selected) {
                unselected.remove(equal);
            } else if (held) {
                unselected.add(row);
            }
            return held;
        }));
    }

    static String snapshot(Session session) {
        return session.one("SELECT pg_catalog.txid_current_snapshot() AS snapshot")
                .text("snapshot");
    }

    private void compare() {
        RowsOfKey copies = new RowsOfKey(mapping.reader().rows());
        for (Side side : Side.values()) {
            for (TextTuple row : found.get(side).held) {
                copies.add(side, row, unselected.isEmpty() || !unselected.contains(row));
            }
        }
        Map<TextTuple, Deque<TextTuple>> alike1 = byCompared(found.side1().held);
        Map<TextTuple, Deque<TextTuple>> alike2 = byCompared(found.side2().held);
        copies.unequal((one, two) -> rowRepairs.add(new RowRepair(take(alike1, one), take(alike2, two))));
        copies.discard();
    }

    /** Empty unless there are several rows. */
    private Map<TextTuple, Deque<TextTuple>> byCompared(List<TextTuple> rows) {
        if (rows.size() <= 1) {
            return Map.of();
        }
        Map<TextTuple, Deque<TextTuple>> alike = new HashMap<>();
        for (TextTuple row : rows) {
            alike.computeIfAbsent(mapping.reader().rows().compared(row), compared -> new ArrayDeque<>())
                    .add(row);
        }
        return alike;
    }

    /** Rows that compare equal can differ in their other columns, so each is handed out once. */
    private @Nullable TextTuple take(Map<TextTuple, Deque<TextTuple>> alike, @Nullable TextTuple row) {
        return row == null || alike.isEmpty()
                ? row
                : requireNonNull(alike.get(mapping.reader().rows().compared(row)))
                        .remove();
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
        RowEdit[] edits = new RowEdit[rowRepairs.size()];
        for (int i = 0; i < edits.length; i++) {
            edits[i] = rowRepairs.get(i).edit;
        }
        return new KeyEdits(present, List.of(edits));
    }
}
