package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Rename;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows side 2's relations under side 1's names, so that tables can be selected and paired by equal names. */
final class TablePairing {
    private final NameMap names;
    private final Pair<TableHierarchy> own;
    private final Pair<TableHierarchy> paired;
    private final Map<Long, Relation> side2ByOid = new HashMap<>();

    TablePairing(NameMap names, Pair<TableHierarchy> own) {
        this.names = names;
        this.own = own;
        own.side2().relations().forEach(relation -> side2ByOid.put(relation.oid(), relation));
        paired = names.rules().isEmpty() ? own : new Pair<>(own.side1(), renamed(own.side2()));
    }

    private TableHierarchy renamed(TableHierarchy side2) {
        Map<TableName, Relation> relations = new TreeMap<>();
        for (Relation relation : side2.relations()) {
            TableName name = pairedName(relation.name());
            List<TableName> ancestors =
                    relation.ancestors().stream().map(this::pairedName).toList();
            relations.put(name, relation.named(name, ancestors));
        }
        return new TableHierarchy(relations);
    }

    NameMap names() {
        return names;
    }

    /** Both sides' relations under side 1's names. */
    Pair<TableHierarchy> paired() {
        return paired;
    }

    TableName pairedName(TableName side2) {
        return names.tableOnSide1(side2, own.side1()::has);
    }

    /** What a table of side 1 is compared with. It has another table's name if both map to it. */
    @Nullable
    Relation counterpart(TableName side1) {
        return paired.side2().get(pairedName(names.table(side1)));
    }

    /** Whether a rule leads another of side 1's tables to side 2's. Its namesake needs no rule, so that does not count. */
    boolean hasOtherSource(Pair<TableName> tables) {
        return names.tablesOnSide1(tables.side2()).stream()
                .anyMatch(name -> !tables.either(name::equals) && own.side1().has(name));
    }

    /** The tables of side 1, outside this one's own tree, that map to a table above or below its counterpart. */
    List<TableName> nestedSources(Pair<TableName> tables) {
        if (names.rules().isEmpty()) {
            return List.of();
        }
        Set<TableName> related = relatives(own.side1(), tables.side1()).collect(Collectors.toSet());
        return relatives(own.side2(), tables.side2())
                .flatMap(name -> names.tablesOnSide1(name).stream())
                .filter(name -> own.side1().has(name) && !related.contains(name))
                .toList();
    }

    private static Stream<TableName> relatives(TableHierarchy side, TableName table) {
        return Stream.concat(
                side.ancestors(table).stream(), side.descendants(table).stream().map(Relation::name));
    }

    /** A relation of {@link #paired} side 2 under its own name. */
    Relation onSide2(Relation paired) {
        return requireNonNull(side2ByOid.get(paired.oid()));
    }

    /** By side 1, or by side 2 for a table that only that has. */
    List<TableName> ancestors(TableName table) {
        return (paired.side1().has(table) ? paired.side1() : paired.side2()).ancestors(table);
    }

    /** Whether it is one of these tables, or is below one. */
    boolean isWithin(TableName table, Set<TableName> roots) {
        return roots.contains(table) || !Collections.disjoint(roots, ancestors(table));
    }

    /**
     * Reads {@code --table2} as the {@code --map} that it stands for. Without a schema of its own, the name is looked for in
     * that of side 1's table, then along the search path.
     */
    Rename ruleFor(TableName side1, NamePattern table2, List<String> searchPath) {
        Optional<String> name = table2.literalName();
        if (name.isEmpty() || table2.isQualified() != table2.literalSchema().isPresent()) {
            throw new PgcmpException("--table2 takes one name, not the pattern \"" + table2 + "\"");
        }
        String schema = table2.literalSchema()
                .or(() -> Stream.concat(Stream.of(side1.schema()), searchPath.stream())
                        .map(names::schema)
                        .filter(each -> own.side2().has(new TableName(each, name.get())))
                        .findFirst())
                .orElse(names.schema(side1.schema()));
        return new Rename(List.of(side1.schema(), side1.name()), List.of(schema, name.get()));
    }
}
