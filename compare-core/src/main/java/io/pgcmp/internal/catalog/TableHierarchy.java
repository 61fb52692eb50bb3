package io.pgcmp.internal.catalog;

import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One side's relations, and which are partitions or inheritance children of which. */
public final class TableHierarchy {
    private final Map<TableName, Relation> relations;
    private final Map<TableName, List<Relation>> descendants = new HashMap<>();

    public TableHierarchy(Map<TableName, Relation> relations) {
        this.relations = relations;
        for (Relation relation : relations.values()) {
            for (TableName ancestor : relation.ancestors()) {
                descendants.computeIfAbsent(ancestor, name -> new ArrayList<>()).add(relation);
            }
        }
    }

    public Collection<Relation> relations() {
        return relations.values();
    }

    public @Nullable Relation get(TableName table) {
        return relations.get(table);
    }

    public boolean has(TableName table) {
        return relations.containsKey(table);
    }

    /** Its partitions and inheritance children, at any depth. */
    public List<Relation> descendants(TableName table) {
        return descendants.getOrDefault(table, List.of());
    }

    /** The tables whose queries see its rows, nearest first. */
    public List<TableName> ancestors(TableName table) {
        Relation relation = relations.get(table);
        return relation == null ? List.of() : relation.ancestors();
    }

    /** By side 1, or by side 2 for a table that only that has. */
    public static List<TableName> ancestors(Pair<TableHierarchy> sides, TableName table) {
        return (sides.side1().has(table) ? sides.side1() : sides.side2()).ancestors(table);
    }

    /** Whether it is one of these tables, or is below one by {@link #ancestors(Pair, TableName)}. */
    public static boolean isWithin(Pair<TableHierarchy> sides, TableName table, Set<TableName> roots) {
        return roots.contains(table) || ancestors(sides, table).stream().anyMatch(roots::contains);
    }

    /** Its ancestors but inheritance parents, through which replication routes no rows. */
    public List<TableName> partitionedAncestors(TableName table) {
        return ancestors(table).stream()
                .filter(name -> !has(name) || isPartitioned(name))
                .toList();
    }

    /** Every name under which a row of the table can be published or applied. */
    public List<TableName> family(TableName table) {
        List<TableName> family = new ArrayList<>(partitionedAncestors(table));
        family.add(table);
        descendants(table).forEach(descendant -> family.add(descendant.name()));
        return family;
    }

    public boolean isPartitioned(TableName table) {
        Relation relation = relations.get(table);
        return relation != null && relation.isPartitioned();
    }

    public boolean isPartition(TableName table) {
        return ancestors(table).stream().anyMatch(this::isPartitioned);
    }
}
