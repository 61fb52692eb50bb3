package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.recheck.RowsOfKey;
import io.pgcmp.internal.repair.sql.RowDigests;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one side has under one key. If they are many, only a hash of each is held, and a second reading
 * finds those that the other side lacks.
 */
final class SeenRows {
    private static final int MAX_HELD_ROWS = 100;

    private record HeldRow(TextTuple row, boolean selected) {}

    private final RowLayout layout;
    private final List<HeldRow> held = new ArrayList<>(1);
    private @Nullable RowDigests hashes;

    /** For the hash of each row in surplus, how many copies the second reading has yet to hold. */
    private Map<Long, Integer> surplus = Map.of();

    /** Those of these hashes that a selected row has. Rows that compare equal count as selected if one of them is. */
    private Set<Long> selectedHashes = Set.of();

    private Map<TextTuple, Deque<TextTuple>> untaken = Map.of();

    private Set<TextTuple> unselected = Set.of();

    SeenRows(RowLayout layout) {
        this.layout = layout;
    }

    /** Returns whether the row is held. */
    boolean add(TextTuple row, boolean selected) {
        if (held.size() < MAX_HELD_ROWS) {
            return held.add(new HeldRow(row, selected));
        }
        hashes().add(layout.comparedHash(row));
        return false;
    }

    boolean holdsAll() {
        return hashes == null;
    }

    private RowDigests hashes() {
        if (hashes == null) {
            hashes = new RowDigests();
            for (HeldRow each : held) {
                hashes.add(layout.comparedHash(each.row));
            }
        }
        return hashes;
    }

    /** Makes ready for the second reading, and returns whether that would hold any row. */
    boolean expectSurplus(SeenRows other) {
        surplus = hashes().surplus(other.hashes());
        selectedHashes = new HashSet<>();
        held.clear();
        return !surplus.isEmpty();
    }

    /** Takes a row of the second reading, and returns whether it is held. */
    boolean addIfSurplus(TextTuple row, boolean selected) {
        long hash = layout.comparedHash(row);
        if (!surplus.containsKey(hash)) {
            return false;
        }
        if (selected) {
            selectedHashes.add(hash);
        }
        return surplus.merge(hash, -1, Integer::sum) >= 0 && held.add(new HeldRow(row, selected));
    }

    /** Call once, after the last reading. */
    void addTo(RowsOfKey copies, Side side) {
        for (HeldRow each : held) {
            copies.add(side, each.row, each.selected || selectedHashes.contains(layout.comparedHash(each.row)));
            if (!each.selected) {
                unselected = unselected.isEmpty() ? new HashSet<>() : unselected;
                unselected.add(each.row);
            }
        }
        if (held.size() > 1) {
            untaken = new HashMap<>();
            held.forEach(each -> untaken.computeIfAbsent(layout.compared(each.row), first -> new ArrayDeque<>())
                    .add(each.row));
        }
    }

    /** Whether a held row passes the filters itself. */
    boolean isSelected(TextTuple row) {
        return unselected.isEmpty() || !unselected.contains(row);
    }

    /** A held row that compares equal to this one. Such rows can differ in their other columns, so each is handed out once. */
    @Nullable
    TextTuple take(@Nullable TextTuple row) {
        return row == null || untaken.isEmpty()
                ? row
                : requireNonNull(untaken.get(layout.compared(row))).remove();
    }
}
