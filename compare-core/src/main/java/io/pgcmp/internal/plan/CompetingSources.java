package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Which tables share side 2's table with another source, while no filter tells their rows apart. */
final class CompetingSources {
    private final TablePairing pairing;

    /** Of each selected table of side 1; empty where it has none. */
    private final Map<TableName, String> filters = new HashMap<>();

    private final Map<Long, List<String>> filtersBySide2 = new HashMap<>();

    CompetingSources(List<SelectedTable> selection, TablePairing pairing, Function<TableName, String> filterOf) {
        this.pairing = pairing;
        for (SelectedTable selected : selection) {
            Pair<Relation> relations = selected.relations();
            String filter = filters.computeIfAbsent(relations.side1().name(), filterOf);
            filtersBySide2
                    .computeIfAbsent(relations.side2().oid(), oid -> new ArrayList<>())
                    .add(filter);
        }
    }

    /** Without a filter, any source competes that is selected or that a rule maps. With one, only one that has the same. */
    boolean existFor(SelectedTable selected) {
        Pair<TableName> tables = selected.relations().map(Relation::name);
        String filter = requireNonNull(filters.get(tables.side1()));
        List<String> ofSameTable =
                requireNonNull(filtersBySide2.get(selected.relations().side2().oid()));
        List<TableName> nested = pairing.nestedSources(tables);
        if (filter.isEmpty()) {
            return ofSameTable.size() > 1
                    || pairing.hasOtherSource(tables)
                    || nested.stream().anyMatch(name -> filters.containsKey(name) || isMapped(name));
        }
        return Collections.frequency(ofSameTable, filter) > 1
                || nested.stream().map(filters::get).anyMatch(filter::equals);
    }

    private boolean isMapped(TableName name) {
        return !pairing.names().table(name).equals(name);
    }
}
