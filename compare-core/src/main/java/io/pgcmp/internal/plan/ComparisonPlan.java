package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DatabaseFacts;
import io.pgcmp.internal.catalog.PartitionBounds;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.replication.ReplicationCatalog;
import io.pgcmp.internal.replication.ReplicationOptions;
import io.pgcmp.internal.replication.ReplicationTopology;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Note;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * What the catalogs say is to be done.
 *
 * @param plans the tables to compare, in order of name
 * @param decided the tables whose result needs no rows: absent from one side, or not comparable
 */
public record ComparisonPlan(
        Pair<ServerFacts> servers,
        List<TablePlan> plans,
        List<TableResult> decided,
        ReplicationTopology topology,
        List<Note> notes) {

    private static final String LOCK_TABLE =
            "SELECT current_setting('max_locks_per_transaction')::int8 * current_setting('max_connections')::int AS size";

    public static ComparisonPlan read(SessionPair sessions, Request request, Pair<ServerFacts> servers) {
        Pair<ReplicationCatalog> catalogs = sessions.both(session -> {
            session.begin(SessionSettings.plain(request.get(Options.LOCK_TIMEOUT)), "");
            return ReplicationCatalog.read(session);
        });
        Set<String> names = catalogs.both(ReplicationCatalog::isEmpty) ? TableSelection.literalNames(request) : null;
        Pair<Map<TableName, Relation>> relations = sessions.both(session -> Relation.read(session, names));
        if (names != null
                && relations.either(found ->
                        found.values().stream().anyMatch(each -> each.facts().hasChildren()))) {
            relations = sessions.both(session -> Relation.read(session, null));
        }
        ReplicationTopology topology = new ReplicationTopology(
                sessions,
                new ReplicationOptions(
                        request.names(Options.SUBSCRIPTION),
                        request.names(Options.PUBLICATION),
                        request.get(Options.AS_IS),
                        table -> request.at(table.schema(), table.name()).has(Options.SETTLE)),
                servers,
                catalogs,
                relations);
        TableSelection selection = new TableSelection(request, servers.side1().searchPath(), relations, topology);

        ComparisonPlan comparisonPlan = new ComparisonPlan(
                servers,
                new ArrayList<>(),
                new ArrayList<>(selection.decided()),
                topology,
                new ArrayList<>(PlanNotes.onServers(servers)));
        comparisonPlan.notes.addAll(selection.notes());
        comparisonPlan.plan(sessions, request, selection.picks());
        sessions.each(Session::commit);
        if (comparisonPlan.plans.isEmpty() && comparisonPlan.decided.isEmpty() && !request.get(Options.SEQUENCES)) {
            throw new PgcmpException("no table is selected");
        }
        return comparisonPlan;
    }

    /** Takes over a later survey's plans for those of the named tables that have been altered, and returns them. */
    public List<TablePlan> update(ComparisonPlan later, Set<String> names) {
        Map<String, TablePlan> newer = new HashMap<>();
        later.plans.forEach(plan -> newer.put(plan.name(), plan));
        // A new plan would not report what the later survey has found in the catalogs, so the failure stands.
        later.decided.forEach(result -> newer.remove(result.table()));
        List<TablePlan> altered = new ArrayList<>();
        plans.replaceAll(old -> {
            TablePlan plan = newer.getOrDefault(old.name(), old);
            if (!names.contains(old.name()) || shape(plan).equals(shape(old))) {
                return old;
            }
            altered.add(plan);
            return plan;
        });
        return altered;
    }

    private static Pair<String> shape(TablePlan plan) {
        return plan.tables().map(table -> table.fingerprint() + table.links());
    }

    private void plan(SessionPair sessions, Request request, List<SelectedTable> picks) {
        Pair<Map<Long, Table>> details = sessions.both(session -> TableReader.read(
                session,
                picks.stream().map(pick -> pick.toRead().get(session.side())).toList()));
        requireExcludedColumns(request, details.side1().values());
        Pair<DatabaseFacts> databases = Pair.of(side -> new DatabaseFacts(() -> sessions.get(side)));
        // A zone that does not exist is an error even where no column needs it.
        request.find(Options.TIMEZONE).ifPresent(databases.side2()::zoneName);
        Pair<Long> maxLocks = maxLocks(sessions, request);
        RunSettings runSettings = RunSettings.of(request);
        for (SelectedTable pick : picks) {
            Pair<Table> tables = Pair.of(side -> requireNonNull(
                    details.get(side).get(pick.relations().get(side).oid())));
            TableSettings options = TableSettings.of(request.at(
                    tables.side1().name().schema(), tables.side1().name().name()));
            TableReplication replication = topology.of(pick.relations());
            String selected = Sql.and(outside(sessions, pick.excluded()), pick.condition());
            add(tables.side1(), () -> {
                List<PartitionGroups.Part> parts = new PartitionGroups(
                                sessions,
                                pick,
                                tables,
                                maxLocks,
                                servers.map(ServerFacts::hashProbe).same())
                        .parts();
                if (parts.size() > 1) {
                    notes.add(Note.Code.TABLE_PARTS.note(
                            "table \"" + tables.side1().name()
                                    + "\" has too many partitions or children to lock at once, so it is compared in "
                                    + parts.size() + " parts, which go by their names"));
                }
                return parts.stream()
                        .map(part -> new TablePlanner(
                                        runSettings,
                                        options,
                                        servers,
                                        new Pair<>(
                                                part.tables().side1(),
                                                part.tables().side2().refusing(pick.refusal())),
                                        replication)
                                .plan(Sql.and(selected, part.condition()), databases))
                        .toList();
            });
        }
        if (request.get(Options.LARGE_OBJECTS)) {
            TableSettings options =
                    TableSettings.forLargeObjects(TableSettings.of(request).limits());
            Table objects = Table.largeObjects();
            add(
                    objects,
                    () -> List.of(new TablePlanner(
                                    runSettings, options, servers, new Pair<>(objects, objects), TableReplication.NONE)
                            .plan("", databases)));
        }
    }

    /** How many locks each worker may hold, so that all together take a quarter of a server's lock table. */
    private Pair<Long> maxLocks(SessionPair sessions, Request request) {
        int jobs = request.find(Options.JOBS)
                .orElse(Math.min(
                        8,
                        Math.max(
                                2,
                                Math.min(
                                                servers.side1().parallelWorkers(),
                                                servers.side2().parallelWorkers())
                                        / 4)));
        return sessions.both(session -> session.one(LOCK_TABLE).number("size") / 4 / jobs);
    }

    private void add(Table table, Supplier<List<TablePlan>> planning) {
        try {
            plans.addAll(planning.get());
        } catch (PgcmpException e) {
            if (!e.sqlState().isEmpty() || e.isRetryable()) {
                throw e; // A failed query has ended the transaction for every table.
            }
            decided.add(TableResult.failed(table.name().toString(), e));
        }
    }

    /** Among many tables a column need be in only one, but a name that is in none is a mistake. */
    private static void requireExcludedColumns(Request request, Collection<Table> tables) {
        Map<String, Boolean> found = new TreeMap<>();
        for (Table table : tables) {
            for (String typed :
                    request.at(table.name().schema(), table.name().name()).names(Options.EXCLUDE_COLUMNS)) {
                found.merge(
                        typed,
                        NameList.find(
                                        typed,
                                        table.columns().stream()
                                                .map(Column::name)
                                                .toList())
                                .isPresent(),
                        Boolean::logicalOr);
            }
        }
        found.forEach((typed, exists) -> {
            if (!exists) {
                throw new PgcmpException(
                        "column \"" + typed + "\" of --exclude-columns is in no selected table on side 1");
            }
        });
    }

    /** Side 2 may be partitioned otherwise, so an excluded partition is left out by its bounds. */
    private static String outside(SessionPair sessions, Pair<List<Relation>> partitions) {
        StringJoiner outside = new StringJoiner(" AND ");
        for (Side side : Side.values()) {
            PartitionBounds.conditions(sessions.get(side), partitions.get(side))
                    .values()
                    .forEach(condition -> outside.add(condition + " IS NOT TRUE"));
        }
        return outside.toString();
    }
}
