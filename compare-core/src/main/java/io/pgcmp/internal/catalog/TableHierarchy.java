package io.pgcmp.internal.catalog;

import io.pgcmp.internal.text.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One side's relations, and which are partitions or inheritance children of which. */
public final class TableHierarchy {
    private final Map<TableName, Relation> relations;
    private final Map<TableName, List<Relation>> descendants = new HashMap<>();

    public TableHierarchy(Map<TableName, Relation> relations) {
        this.relations = new LinkedHashMap<>(relations);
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

    /** Its ancestors but inheritance parents, through which replication routes no rows. */
    public List<TableName> partitionedAncestors(TableName table) {
        List<TableName> partitioned = new ArrayList<>(ancestors(table));
        partitioned.removeIf(name -> has(name) && !isPartitioned(name));
        return partitioned;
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
