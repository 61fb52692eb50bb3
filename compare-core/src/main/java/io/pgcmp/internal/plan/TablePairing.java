package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

    /** Each side's relations under the names that they have there. */
    Pair<TableHierarchy> own() {
        return own;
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

    /** Whether the rules lead several of side 1's tables to this one. Its namesake needs no rule, so that does not count. */
    boolean gathers(TableName side2) {
        return names.tablesOnSide1(side2).stream()
                        .filter(name -> !name.equals(side2) && own.side1().has(name))
                        .count()
                > 1;
    }

    /** A relation of {@link #paired} side 2 under its own name. */
    Relation onSide2(Relation paired) {
        return requireNonNull(side2ByOid.get(paired.oid()));
    }

    /** The same selection under each side's own names. */
    SelectedTable underOwnNames(SelectedTable table) {
        return new SelectedTable(
                new Pair<>(table.relations().side1(), onSide2(table.relations().side2())),
                underOwnNames(table.members()),
                table.whole(),
                underOwnNames(table.excluded()),
                table.condition(),
                table.refusal());
    }

    private Pair<List<Relation>> underOwnNames(Pair<List<Relation>> relations) {
        return new Pair<>(
                relations.side1(), relations.side2().stream().map(this::onSide2).toList());
    }
}
