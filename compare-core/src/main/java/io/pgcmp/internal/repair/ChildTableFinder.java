package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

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
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the one table of an inheritance tree in which a difference is to be repaired. The apply worker writes a row to the
 * table of the same name as on side 1, and only there can a row be journaled with all its columns.
 */
final class ChildTableFinder {
    /** By their OIDs, the children that both sides have, and the parents, whatever their names. */
    private final Map<Pair<Long>, TablePlan> members = new HashMap<>();

    private final TablePlan plan;

    ChildTableFinder(SessionPair sessions, TablePlan plan) {
        this.plan = plan;
        sessions.each(session -> session.begin(plan.settings(), ""));
        Pair<Map<TableName, Relation>> all = sessions.both(session -> Relation.read(session, null));
        List<Relation> children = all.side2().values().stream()
                .filter(child -> child.isTable() && all.side1().containsKey(child.name()))
                .filter(child ->
                        child.ancestors().contains(plan.tables().side2().name()))
                .toList();
        for (Table child : TableReader.read(sessions.side2(), children).values()) {
            add(requireNonNull(all.side1().get(child.name())), child);
        }
        add(plan.tables().side1().relation(), plan.tables().side2());
        sessions.each(Session::commit);
    }

    private void add(Relation source, Table target) {
        members.put(
                new Pair<>(source.oid(), target.relation().oid()),
                plan.reading(
                        new Pair<>(plan.tables().side1(), target),
                        new Pair<>(
                                Sql.and(plan.rowFilter().side1(), "tableoid = " + source.oid()),
                                plan.rowFilter().side2())));
    }

    /** For each difference, the plan of the table that holds all the rows under its key on both sides, if one does. */
    List<Optional<TablePlan>> locate(SessionPair sessions, List<Difference> differences) {
        Map<TextTuple, Pair<Set<Long>>> holders = new HashMap<>();
        differences.forEach(each -> holders.put(TextTuple.of(each.key()), Pair.of(side -> new HashSet<>())));
        int keyFields = plan.key().size();
        KeyReader reader = new KeyReader(plan);
        sessions.each(session -> {
            List<String> fields = new ArrayList<>(plan.fields(session.side()).subList(0, keyFields));
            fields.add("tableoid");
            Snapshots.begin(session, plan);
            reader.readFields(
                    session,
                    holders.keySet(),
                    fields,
                    (row, selected) -> requireNonNull(holders.get(row.first(keyFields)))
                            .get(session.side())
                            .add(Long.valueOf(requireNonNull(row.get(keyFields)))));
            session.commit();
        });
        Map<Pair<Set<Long>>, Optional<TablePlan>> known = new HashMap<>();
        return differences.stream()
                .map(each -> known.computeIfAbsent(requireNonNull(holders.get(TextTuple.of(each.key()))), this::member))
                .toList();
    }

    private Optional<TablePlan> member(Pair<Set<Long>> holders) {
        return members.entrySet().stream()
                .filter(member -> Set.of(member.getKey().side1()).containsAll(holders.side1())
                        && Set.of(member.getKey().side2()).containsAll(holders.side2()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
