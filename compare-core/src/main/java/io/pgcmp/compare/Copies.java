package io.pgcmp.compare;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that each side has under one key. Usually one each; without a unique key, any number. */
public final class Copies {
    /** Rows that compare equal. */
    private static final class Alike {
        final List<@Nullable String> row;
        long count;
        boolean selected;

        Alike(List<@Nullable String> row) {
            this.row = row;
        }
    }

    private final Rows rows;
    private final Pair<Map<List<@Nullable String>, Alike>> sides = new Pair<>(new HashMap<>(2), new HashMap<>(2));

    public Copies(Rows rows) {
        this.rows = rows;
    }

    /** The two sides may be added to at once, each by one thread. */
    public void add(Side side, List<@Nullable String> row, boolean selected) {
        Alike alike = sides.get(side).computeIfAbsent(rows.compared(row), compared -> new Alike(row));
        alike.count++;
        alike.selected |= selected;
    }

    /** Equal rows cancel out, the rest pair up as changed, and what is left over is missing or extra. */
    public void differences(Consumer<Difference> out) {
        Iterator<Alike> side1 = surplus(Side.ONE, Side.TWO);
        Iterator<Alike> side2 = surplus(Side.TWO, Side.ONE);
        while (side1.hasNext() || side2.hasNext()) {
            Alike one = side1.hasNext() ? side1.next() : null;
            Alike two = side2.hasNext() ? side2.next() : null;
            if ((one != null && one.selected) || (two != null && two.selected)) {
                out.accept(rows.difference(one == null ? null : one.row, two == null ? null : two.row));
            }
        }
    }

    /** Each row as often as this side has it more than the other, in an order that does not depend on the method. */
    private Iterator<Alike> surplus(Side side, Side other) {
        List<Alike> distinct = new ArrayList<>(sides.get(side).values());
        if (distinct.size() > 1) {
            distinct.sort(Comparator.<Alike, Boolean>comparing(alike -> !alike.selected)
                    .thenComparing(alike -> rows.compared(alike.row).toString()));
        }
        Iterator<Alike> rest = distinct.iterator();
        return new Iterator<>() {
            private @Nullable Alike current;
            private long left;

            @Override
            public boolean hasNext() {
                while (left <= 0 && rest.hasNext()) {
                    current = rest.next();
                    Alike match = sides.get(other).get(rows.compared(current.row));
                    left = current.count - (match == null ? 0 : match.count);
                }
                return left > 0;
            }

            @Override
            public Alike next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                left--;
                return requireNonNull(current);
            }
        };
    }
}
