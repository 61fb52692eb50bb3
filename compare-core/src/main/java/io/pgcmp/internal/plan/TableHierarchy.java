package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Which tables are partitions or inheritance children of which, on both sides. */
final class TableHierarchy {
    private final Pair<Map<TableName, Relation>> relations;
    private final Pair<Map<TableName, List<Relation>>> descendants = Pair.of(side -> new HashMap<>());

    TableHierarchy(Pair<Map<TableName, Relation>> relations) {
        this.relations = relations;
        for (Side side : Side.values()) {
            for (Relation relation : relations.get(side).values()) {
                for (TableName ancestor : relation.ancestors()) {
                    descendants
                            .get(side)
                            .computeIfAbsent(ancestor, name -> new ArrayList<>())
                            .add(relation);
                }
            }
        }
    }

    List<Relation> below(Side side, TableName name) {
        return descendants.get(side).getOrDefault(name, List.of());
    }

    List<TableName> above(Side side, TableName name) {
        Relation relation = relations.get(side).get(name);
        return relation == null ? List.of() : relation.ancestors();
    }

    /** By side 1, or by side 2 for a table that only that has. */
    List<TableName> above(TableName name) {
        return above(relations.side1().containsKey(name) ? Side.ONE : Side.TWO, name);
    }

    Stream<TableName> aboveOnEitherSide(TableName name) {
        return Stream.of(Side.values())
                .flatMap(side -> above(side, name).stream())
                .distinct();
    }

    boolean onBothSides(TableName name) {
        return relations.both(side -> side.containsKey(name));
    }

    boolean isPartitioned(Side side, TableName name) {
        Relation relation = relations.get(side).get(name);
        return relation != null && relation.isPartitioned();
    }

    boolean isPartition(Side side, TableName name) {
        return above(side, name).stream().anyMatch(parent -> isPartitioned(side, parent));
    }

    /** Whether both sides have both tables, but the first is below the second on only one of them. */
    boolean isDetached(TableName name, TableName parent) {
        return onBothSides(name)
                && onBothSides(parent)
                && !Pair.of(side -> above(side, name).contains(parent)).same();
    }

    Finding describeDetached(TableName name, TableName parent) {
        Side side = above(Side.ONE, name).contains(parent) ? Side.ONE : Side.TWO;
        String detail = "\"" + name + "\" is a " + (isPartition(side, name) ? "partition" : "child") + " of \"" + parent
                + "\" on " + side + " only";
        return Finding.blocker(
                Finding.ObjectKind.PARTITION,
                name.toString(),
                detail,
                side == Side.ONE ? "Attach it on side 2." : "Detach it on side 2.");
    }

    /** Whether a comparison of the parent could not stand for one of this inheritance child of side 1. */
    boolean isChildInItsOwnRight(TableName name, TableName parent) {
        Relation child = relations.side1().get(name);
        Relation above = relations.side1().get(parent);
        return child != null
                && above != null
                && !above.isPartitioned()
                && (child.facts().columns() > above.facts().columns()
                        || (onBothSides(name) && !isPartition(Side.TWO, name)));
    }
}
