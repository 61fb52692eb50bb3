package io.pgcmp.compare;

import io.pgcmp.model.Difference;
import io.pgcmp.model.Side;
import io.pgcmp.model.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that each side has under one key. Usually one each; without a unique key, any number. */
public final class Copies {
    /** Rows that compare equal. */
    private static final class Alike {
        final Texts row;
        final Texts compared;
        long count;
        boolean selected;

        Alike(Texts row, Texts compared) {
            this.row = row;
            this.compared = compared;
        }
    }

    /** One side's rows. Few keys have two that differ, so only those get a map. */
    private static final class Held {
        @Nullable
        Alike first;

        Map<Texts, Alike> others = Map.of();

        @Nullable
        Alike find(Texts compared) {
            if (first != null && first.compared.equals(compared)) {
                return first;
            }
            return others.isEmpty() ? null : others.get(compared);
        }

        Alike add(Alike alike) {
            if (first == null) {
                first = alike;
            } else {
                others = others.isEmpty() ? new HashMap<>() : others;
                others.put(alike.compared, alike);
            }
            return alike;
        }

        /** In an order that does not depend on the method. */
        List<Alike> distinct() {
            if (others.isEmpty()) {
                return first == null ? List.of() : List.of(first);
            }
            List<Alike> all = new ArrayList<>(others.values());
            all.add(first);
            all.sort(Comparator.<Alike, Boolean>comparing(alike -> !alike.selected)
                    .thenComparing(alike -> alike.compared.toString()));
            return all;
        }
    }

    /** Gives each row as often as one side has it more than the other. */
    private static final class Surplus {
        private final List<Alike> distinct;
        private final Held other;
        private int at = -1;
        private long left;

        Surplus(Held side, Held other) {
            distinct = side.distinct();
            this.other = other;
        }

        @Nullable
        Alike next() {
            while (left <= 0 && at + 1 < distinct.size()) {
                Alike alike = distinct.get(++at);
                Alike match = other.find(alike.compared);
                left = alike.count - (match == null ? 0 : match.count);
            }
            return left-- > 0 ? distinct.get(at) : null;
        }
    }

    /** Receives the rows of a difference, with all their fields. */
    public interface Unequal {
        void accept(@Nullable Texts row1, @Nullable Texts row2);
    }

    private final Rows rows;
    private final Held side1 = new Held();
    private final Held side2 = new Held();

    public Copies(Rows rows) {
        this.rows = rows;
    }

    /** Returns whether the row is the first of its like, and so is held. Each side may be added to by its own thread. */
    public boolean add(Side side, Texts row, boolean selected) {
        Held held = side == Side.ONE ? side1 : side2;
        Texts compared = rows.compared(row);
        Alike alike = held.find(compared);
        alike = alike != null ? alike : held.add(new Alike(row, compared));
        alike.selected |= selected;
        return alike.count++ == 0;
    }

    public void differences(Consumer<Difference> out) {
        unequal((row1, row2) -> out.accept(rows.difference(row1, row2)));
    }

    /** Equal rows cancel out, the rest pair up as changed, and what is left over is missing or extra. */
    public void unequal(Unequal out) {
        Surplus surplus1 = new Surplus(side1, side2);
        Surplus surplus2 = new Surplus(side2, side1);
        for (Alike one = surplus1.next(), two = surplus2.next();
                one != null || two != null;
                one = surplus1.next(), two = surplus2.next()) {
            if ((one != null && one.selected) || (two != null && two.selected)) {
                out.accept(one == null ? null : one.row, two == null ? null : two.row);
            }
        }
    }
}
