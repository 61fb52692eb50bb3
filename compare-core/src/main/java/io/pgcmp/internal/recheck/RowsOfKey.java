package io.pgcmp.internal.recheck;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Side;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows that each side has under one key. Usually one each; without a unique key, any number, and those that do not
 * fit in memory go to a temporary file.
 */
public final class RowsOfKey {
    /** How much of one side's rows is held, besides the last to be added. */
    public static final int MAX_HELD_BYTES = 8 << 20;

    /** Rows that compare equal. */
    private static final class EqualRows {
        final TextTuple row;
        final TextTuple compared;
        long count;
        boolean selected;

        EqualRows(TextTuple row, TextTuple compared) {
            this.row = row;
            this.compared = compared;
        }
    }

    /** One side's rows. Few keys have two that differ, so only those get a map. */
    private static final class RowsOfSide {
        @Nullable
        EqualRows first;

        Map<TextTuple, EqualRows> others = Map.of();
        long bytes;

        @Nullable
        EqualRows find(TextTuple compared) {
            if (first != null && first.compared.equals(compared)) {
                return first;
            }
            return others.isEmpty() ? null : others.get(compared);
        }

        EqualRows add(EqualRows equalRows) {
            bytes += MemoryBudget.bytes(equalRows.row);
            if (first == null) {
                first = equalRows;
            } else {
                others = others.isEmpty() ? new HashMap<>() : others;
                others.put(equalRows.compared, equalRows);
            }
            return equalRows;
        }

        /** In an order that does not depend on the method. */
        List<EqualRows> distinct(RowLayout rows) {
            if (others.isEmpty()) {
                return first == null ? List.of() : List.of(first);
            }
            Map<byte[], EqualRows> ranked = new TreeMap<>(Arrays::compareUnsigned);
            forEach(equalRows -> ranked.put(rows.rank(equalRows.row), equalRows));
            return ranked.values().stream()
                    .sorted(Comparator.comparing(equalRows -> !equalRows.selected))
                    .toList();
        }

        void moveTo(SpilledRows file, Side side) {
            forEach(equalRows -> file.add(side, equalRows.row, equalRows.selected, equalRows.count));
            first = null;
            others = Map.of();
            bytes = 0;
        }

        private void forEach(Consumer<EqualRows> action) {
            if (first != null) {
                action.accept(first);
                others.values().forEach(action);
            }
        }
    }

    /** Gives each row as often as one side has it more than the other. */
    private static final class SurplusRows {
        private final List<EqualRows> distinct;
        private final RowsOfSide other;
        private int at = -1;
        private long left;

        SurplusRows(List<EqualRows> distinct, RowsOfSide other) {
            this.distinct = distinct;
            this.other = other;
        }

        @Nullable
        EqualRows next() {
            while (left <= 0 && at + 1 < distinct.size()) {
                EqualRows equalRows = distinct.get(++at);
                EqualRows match = other.find(equalRows.compared);
                left = equalRows.count - (match == null ? 0 : match.count);
            }
            return left-- > 0 ? distinct.get(at) : null;
        }
    }

    /** Receives the rows of a difference, with all their fields. */
    public interface UnequalRowsHandler {
        void accept(@Nullable TextTuple row1, @Nullable TextTuple row2);
    }

    private final RowLayout rows;
    private final RowsOfSide side1 = new RowsOfSide();
    private final RowsOfSide side2 = new RowsOfSide();
    private @Nullable SpilledRows spilled;

    public RowsOfKey(RowLayout rows) {
        this.rows = rows;
    }

    /** Returns whether no row like it is held yet, so that it takes room. Each side may be added to by its own thread. */
    public boolean add(Side side, TextTuple row, boolean selected) {
        RowsOfSide held = side == Side.ONE ? side1 : side2;
        TextTuple compared = rows.compared(row);
        EqualRows equalRows = held.find(compared);
        if (equalRows == null && held.bytes > MAX_HELD_BYTES) {
            held.moveTo(spilled(), side);
        }
        equalRows = equalRows != null ? equalRows : held.add(new EqualRows(row, compared));
        equalRows.selected |= selected;
        return equalRows.count++ == 0;
    }

    private synchronized SpilledRows spilled() {
        spilled = spilled != null ? spilled : new SpilledRows(rows);
        return spilled;
    }

    /** Moves the rows that are in memory. */
    public void moveTo(SpilledRows file) {
        side1.moveTo(file, Side.ONE);
        side2.moveTo(file, Side.TWO);
    }

    /** Frees the temporary file, if there is one, sooner than the garbage collector would. */
    public void discard() {
        if (spilled != null) {
            spilled.close();
        }
    }

    public void differences(Consumer<Difference> out) {
        unequal((row1, row2) -> out.accept(rows.difference(row1, row2)));
    }

    /** Equal rows cancel out, the rest pair up as changed, and what is left over is missing or extra. */
    public void unequal(UnequalRowsHandler handler) {
        UnequalRowsHandler out = (row1, row2) -> {
            if (row1 != null || !rows.ignoresExtra()) {
                handler.accept(row1, row2);
            }
        };
        if (spilled != null) {
            moveTo(spilled);
            spilled.unequal(out);
            return;
        }
        SurplusRows surplus1 = new SurplusRows(side1.distinct(rows), side2);
        SurplusRows surplus2 = new SurplusRows(side2.distinct(rows), side1);
        for (EqualRows one = surplus1.next(), two = surplus2.next();
                one != null || two != null;
                one = surplus1.next(), two = surplus2.next()) {
            if ((one != null && one.selected) || (two != null && two.selected)) {
                out.accept(one == null ? null : one.row, two == null ? null : two.row);
            }
        }
    }
}
