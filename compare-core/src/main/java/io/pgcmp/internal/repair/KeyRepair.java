package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.recheck.RowsOfKey;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowDigests;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.replication.ReplicationMode;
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
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rows that both sides were seen to have under one key, and the edits that would make them equal. */
final class KeyRepair {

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
            edit = mapping.edit(difference(), row1, row2);
        }

        Difference difference() {
            return mapping.lookup().rows().difference(row1, row2);
        }
    }

    private final ColumnMapping mapping;
    private final TextTuple key;
    private final Pair<SeenRows> found = new Pair<>(new SeenRows(), new SeenRows());
    private final RowDigests present = new RowDigests();
    private final List<RowRepair> rowRepairs = new ArrayList<>(1);
    private String snapshot1 = "";

    private KeyRepair(ColumnMapping mapping, TextTuple key) {
        this.mapping = mapping;
        this.key = key;
    }

    /** Reads side 2 and then side 1, as settling does; both at once where nothing flows between them. */
    static Map<TextTuple, KeyRepair> read(
            SessionPair sessions, ColumnMapping mapping, List<TextTuple> keys, MemoryBudget budget) {
        KeyReader lookup = mapping.lookup();
        Set<TextTuple> unselected = Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
        Map<TextTuple, KeyRepair> keyRepairs = new LinkedHashMap<>(2 * keys.size());
        for (TextTuple key : keys) {
            keyRepairs.put(key, new KeyRepair(mapping, key));
        }

        Consumer<Session> read = session -> {
            Side side = session.side();
            Snapshots.begin(session, mapping.plan());
            if (side == Side.ONE) {
                String snapshot = snapshot(session);
                keyRepairs.values().forEach(keyRepair -> keyRepair.snapshot1 = snapshot);
            }
            lookup.read(session, keyRepairs.keySet(), mapping.extraFields(side), budget.guard((row, selected) -> {
                KeyRepair keyRepair =
                        requireNonNull(keyRepairs.get(lookup.rows().key(row)));
                if (side == Side.TWO) {
                    keyRepair.present.add(Long.parseLong(mapping.digest(row)));
                }
                boolean held = keyRepair.found.get(side).add(row, mapping::comparedHash);
                if (held && !selected) {
                    unselected.add(row);
                }
                return held;
            }));
        };
        if (mapping.plan().mode() == ReplicationMode.NONE) {
            sessions.each(read);
        } else {
            read.accept(sessions.side2());
            read.accept(sessions.side1());
        }
        List<KeyRepair> crowded = keyRepairs.values().stream()
                .filter(keyRepair -> !keyRepair.found.both(SeenRows::holdsAll))
                .toList();
        Pair<Map<TextTuple, SeenRows>> again = Pair.of(side -> new HashMap<>());
        for (KeyRepair keyRepair : crowded) {
            for (Side side : Side.values()) {
                SeenRows rows = keyRepair.found.get(side);
                if (rows.expectSurplus(
                        keyRepair.found.get(side == Side.ONE ? Side.TWO : Side.ONE), mapping::comparedHash)) {
                    again.get(side).put(keyRepair.key, rows);
                }
            }
        }
        sessions.each(session -> {
            readSurplus(session, mapping, again.get(session.side()), budget, unselected);
            session.commit();
        });
        if (budget.isExceeded()) {
            return Map.of();
        }
        Predicate<TextTuple> selected = unselected.isEmpty() ? row -> true : row -> !unselected.contains(row);
        keyRepairs.values().forEach(keyRepair -> keyRepair.judge(selected));
        return keyRepairs;
    }

    /** In the snapshot of the first reading. Rows that compare equal count as selected if one of them is. */
    private static void readSurplus(
            Session session,
            ColumnMapping mapping,
            Map<TextTuple, SeenRows> byKey,
            MemoryBudget budget,
            Set<TextTuple> unselected) {
        KeyReader lookup = mapping.lookup();
        lookup.read(session, byKey.keySet(), mapping.extraFields(session.side()), budget.guard((row, selected) -> {
            SeenRows rows = requireNonNull(byKey.get(lookup.rows().key(row)));
            int before = rows.held.size();
            TextTuple equal = rows.pick(row, mapping.comparedHash(row));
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
        return session.one("SELECT pg_catalog.pg_current_snapshot() AS snapshot")
                .text("snapshot");
    }

    private void judge(Predicate<TextTuple> selected) {
        RowsOfKey copies = new RowsOfKey(mapping.lookup().rows());
        for (Side side : Side.values()) {
            for (TextTuple row : found.get(side).held) {
                copies.add(side, row, selected.test(row));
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
            alike.computeIfAbsent(mapping.lookup().rows().compared(row), compared -> new ArrayDeque<>())
                    .add(row);
        }
        return alike;
    }

    /** Rows that compare equal can differ in their other columns, so each is handed out once. */
    private @Nullable TextTuple take(Map<TextTuple, Deque<TextTuple>> alike, @Nullable TextTuple row) {
        return row == null || alike.isEmpty()
                ? row
                : requireNonNull(alike.get(mapping.lookup().rows().compared(row)))
                        .remove();
    }

    TextTuple key() {
        return key;
    }

    /** The snapshot in which side 1 was read. */
    String snapshot1() {
        return snapshot1;
    }

    /** Those of the repairs. */
    List<Difference> differences() {
        return rowRepairs.stream().map(RowRepair::difference).toList();
    }

    /** What is still to be repaired. Whoever gives up on a difference removes it. */
    List<RowRepair> rowRepairs() {
        return rowRepairs;
    }

    RowVersions versions(Side side) {
        return found.get(side).versions;
    }

    /** Whether neither side has a row. */
    boolean isEmpty() {
        return found.both(rows -> rows.holdsAll() && rows.held.isEmpty());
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
