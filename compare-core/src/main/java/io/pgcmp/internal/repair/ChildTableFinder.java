package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * Finds the one table of an inheritance tree in which a difference is to be repaired. The apply worker writes a row to the
 * table under whose name side 1 publishes it, and only there can a row be journaled with all its columns.
 */
final class ChildTableFinder {
    /** A table of side 2, and the tables of side 1 whose rows belong in it, by their OIDs. */
    private record TreeMember(Set<Long> sources, long target, TablePlan plan) {}

    /** The children that both sides have, and the parents, whatever their names. Those higher in the tree come first. */
    private final List<TreeMember> members = new ArrayList<>();

    private final TablePlan plan;

    ChildTableFinder(SessionPair sessions, TablePlan plan, NameMap names) {
        this.plan = plan;
        sessions.each(session -> session.begin(plan.settings(), ""));
        Pair<Map<TableName, Relation>> all = sessions.both(session -> Relation.read(session, null));
        Map<TableName, Relation> side1 = all.side1();
        UnaryOperator<TableName> onSide1 = name -> names.tableOnSide1(name, side1::containsKey);
        Table parent = plan.tables().side2();
        List<Relation> children = all.side2().values().stream()
                .filter(child -> child.isTable() && side1.containsKey(onSide1.apply(child.name())))
                .filter(child -> child.ancestors().contains(parent.name()))
                .toList();
        add(plan.tables().side1().relation(), parent, side1.values());
        List<Table> tables =
                new ArrayList<>(TableReader.read(sessions.side2(), children).values());
        tables.sort(Comparator.comparing(child -> child.relation().ancestors().size()));
        for (Table child : tables) {
            Relation source = requireNonNull(side1.get(onSide1.apply(child.name())));
            add(source, child.renamed(parent.columnNames()), side1.values());
        }
        sessions.each(Session::commit);
    }

    /** With {@code publish_via_partition_root}, a partitioned table is published with the rows of all its partitions. */
    private void add(Relation source, Table target, Collection<Relation> side1) {
        Set<Long> sources = new TreeSet<>(Set.of(source.oid()));
        if (source.isPartitioned()
                && plan.replication().directSubscriptions().stream()
                        .flatMap(each -> each.entries().stream())
                        .anyMatch(entry -> entry.table().equals(source.name()))) {
            side1.stream()
                    .filter(each -> each.ancestors().contains(source.name()))
                    .forEach(each -> sources.add(each.oid()));
        }
        String inSources = sources.stream().map(String::valueOf).collect(joining(", ", "tableoid IN (", ")"));
        Pair<String> rowFilters = new Pair<>(
                Sql.and(plan.rowFilter().side1(), inSources), plan.rowFilter().side2());
        TablePlan memberPlan = plan.reading(new Pair<>(plan.tables().side1(), target), rowFilters);
        members.add(new TreeMember(sources, target.relation().oid(), memberPlan));
    }

    /** For each difference, the plan of the table that holds all the rows under its key on both sides, if one does. */
    List<Optional<TablePlan>> locate(SessionPair sessions, List<Difference> differences) {
        Map<TextTuple, Pair<Set<Long>>> holders = new HashMap<>();
        differences.forEach(each -> holders.put(TextTuple.of(each.key()), Pair.of(side -> new HashSet<>())));

        KeyReader reader = new KeyReader(plan);
        sessions.each(session -> {
            Snapshots.begin(session, plan);
            reader.readColumn(session, holders.keySet(), "tableoid", (key, oid) -> {
                requireNonNull(holders.get(key)).get(session.side()).add(Long.valueOf(oid));
            });
            session.commit();
        });
        Map<Pair<Set<Long>>, Optional<TablePlan>> known = new HashMap<>();
        return differences.stream()
                .map(each -> known.computeIfAbsent(requireNonNull(holders.get(TextTuple.of(each.key()))), this::member))
                .toList();
    }

    private Optional<TablePlan> member(Pair<Set<Long>> holders) {
        return members.stream()
                .filter(member -> member.sources.containsAll(holders.side1())
                        && Set.of(member.target).containsAll(holders.side2()))
                .map(TreeMember::plan)
                .findFirst();
    }
}
