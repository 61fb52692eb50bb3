package io.pgcmp.internal.schema;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.model.Finding.Attribute;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares the order of the columns that both sides have. Their numbers say nothing, since dropped columns keep theirs. */
final class ColumnOrders {
    /** By side 1's table or type. */
    private final Map<Definition, List<Pair<Definition>>> columns = new HashMap<>();

    /** Side 1's tables and types that have a column with another number on side 2. */
    private final Set<Definition> renumbered = new HashSet<>();

    ColumnOrders(Pair<Definitions> sides) {
        for (Definition column : sides.side1().all()) {
            Definition other =
                    column.get(Property.POSITION) == null ? null : sides.side2().withKey(column.key());
            if (other != null && other.get(Property.POSITION) != null) {
                Definition table = column.requireParent();
                columns.computeIfAbsent(table, first -> new ArrayList<>()).add(new Pair<>(column, other));
                if (!column.require(Property.POSITION).equals(other.get(Property.POSITION))) {
                    renumbered.add(table);
                }
            }
        }
    }

    /** Null if the order is the same, or if it is a partition whose parent's order differs. */
    @Nullable
    Attribute difference(Definition side1) {
        Definition parent = side1.parent();
        if (!differs(side1) || (parent != null && differs(parent))) {
            return null;
        }
        return AttributeRules.shown("column order", order(side1, Side.ONE), order(side1, Side.TWO));
    }

    private boolean differs(Definition side1) {
        return renumbered.contains(side1) && !order(side1, Side.ONE).equals(order(side1, Side.TWO));
    }

    private String order(Definition side1, Side side) {
        return columns.getOrDefault(side1, List.of()).stream()
                .map(column -> column.get(side))
                .sorted(Comparator.comparingInt(column -> Integer.parseInt(column.require(Property.POSITION))))
                .map(column -> SqlTerm.withPlainNames(column.require(Property.NAME)))
                .collect(Collectors.joining(", "));
    }
}
