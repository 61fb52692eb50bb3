package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.replication.ReplicationTopology;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.TableResult;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that is decided before a row is read.
 *
 * @param plans the tables to compare, in order of name, whichever shard has them
 * @param decided the tables whose result needs no rows: absent from one side, or not comparable
 * @param names those of {@code --map} and {@code --table2}
 * @param maxWorkers how many workers the servers' lock tables have room for
 */
public record ComparisonPlan(
        Pair<ServerFacts> servers,
        List<TablePlan> plans,
        List<TableResult> decided,
        ShardAssignment shard,
        int maxWorkers,
        ReplicationTopology topology,
        NameMap names,
        List<Note> notes) {

    public List<TablePlan> plansOfShard() {
        return plans.stream().filter(plan -> shard.has(plan.name())).toList();
    }

    public List<TableResult> decidedOfShard() {
        return decided.stream().filter(result -> shard.has(result.table())).toList();
    }

    /** This plan's version of those of the named tables that have been altered since an earlier plan was made. */
    public List<TablePlan> alteredSince(ComparisonPlan earlier, Set<String> names) {
        Map<String, Pair<Table.CatalogEntry>> definitions = new HashMap<>();
        earlier.plans.forEach(plan -> definitions.put(plan.name(), plan.tables().map(Table::entry)));
        definitions.keySet().retainAll(names);
        // Comparing such a table again would not report what the catalogs now say of it, so its failure stands.
        decided.forEach(result -> definitions.remove(result.table()));
        return plans.stream()
                .filter(plan -> definitions.containsKey(plan.name())
                        && !plan.tables().map(Table::entry).equals(definitions.get(plan.name())))
                .toList();
    }

    /** With these plans in place of those of the same names. */
    public ComparisonPlan replacing(List<TablePlan> altered) {
        Map<String, TablePlan> newer = new HashMap<>();
        altered.forEach(plan -> newer.put(plan.name(), plan));
        List<TablePlan> replaced =
                plans.stream().map(old -> newer.getOrDefault(old.name(), old)).toList();
        return new ComparisonPlan(servers, replaced, decided, shard, maxWorkers, topology, names, notes);
    }
}
