package io.pgcmp.internal.replication;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.text.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which of one side's tables hold each other's rows. */
final class TableFamilies {
    private final Map<TableName, Relation> relations;
    private final Map<TableName, List<TableName>> descendants = new HashMap<>();

    TableFamilies(Map<TableName, Relation> relations) {
        this.relations = relations;
        for (Relation relation : relations.values()) {
            relation.ancestors()
                    .forEach(ancestor -> descendants
                            .computeIfAbsent(ancestor, name -> new ArrayList<>())
                            .add(relation.name()));
        }
    }

    /** The partitioned tables above it, nearest first. Replication routes no rows through an inheritance parent. */
    List<TableName> above(TableName table) {
        Relation relation = relations.get(table);
        return (relation == null ? List.<TableName>of() : relation.ancestors())
                .stream()
                        .filter(name -> !relations.containsKey(name)
                                || relations.get(name).kind() == Relation.Kind.PARTITIONED)
                        .toList();
    }

    /** Its partitions and inheritance children, at any depth. */
    List<TableName> below(TableName table) {
        return descendants.getOrDefault(table, List.of());
    }

    /** Every name under which a row of the table can be published or applied. */
    List<TableName> of(TableName table) {
        List<TableName> family = new ArrayList<>(above(table));
        family.add(table);
        family.addAll(below(table));
        return family;
    }
}
