package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.DatabaseFacts;
import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.replication.ReplicationCatalog;
import io.pgcmp.internal.replication.ReplicationOptions;
import io.pgcmp.internal.replication.ReplicationTopology;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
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

/** Reads the two catalogs, in one transaction on each side, and makes the {@link ComparisonPlan}. */
public final class ComparisonPlanner {
    private static final String LOCK_TABLE_SIZE =
            "SELECT current_setting('max_locks_per_transaction')::int8 * current_setting('max_connections')::int AS size";

    private static final String SHARED_TABLE_REFUSAL =
            "Several tables map to it, and each would take the others' rows for extra. Add --ignore-extra, or give each a --filter of its own.";

    private final SessionPair sessions;
    private final Request request;
    private final RunSettings settings;
    private final Pair<ServerFacts> servers;
    private final Pair<DatabaseFacts> databases;
    private final List<TablePlan> plans = new ArrayList<>();
    private final List<TableResult> decided = new ArrayList<>();
    private final List<Note> notes = new ArrayList<>();
    private final Map<Request, TableSettings> parsedSettings = new HashMap<>();
    private final boolean hashesAgree;
    private int maxWorkers = Integer.MAX_VALUE;

    private ComparisonPlanner(SessionPair sessions, Request request, RunSettings settings, Pair<ServerFacts> servers) {
        this.sessions = sessions;
        this.request = request;
        this.settings = settings;
        this.servers = servers;
        hashesAgree = servers.map(ServerFacts::hashProbe).same();
        databases = Pair.of(side -> new DatabaseFacts(() -> sessions.get(side)));
    }

    public static ComparisonPlan plan(
            SessionPair sessions, Request request, RunSettings settings, Pair<ServerFacts> servers) {
        return new ComparisonPlanner(sessions, request, settings, servers).plan();
    }

    private ComparisonPlan plan() {
        Pair<ReplicationCatalog> catalogs = sessions.both(session -> {
            session.begin(SessionSettings.plain(settings.lockTimeout()), "");
            return ReplicationCatalog.read(session);
        });
        settings.tables().names().requireOnSide1(sessions.side1());
        Pair<TableHierarchy> relations = readRelations(catalogs).map(TableHierarchy::new);
        ReplicationOptions options = new ReplicationOptions(
                request.names(Options.SUBSCRIPTION),
                request.names(Options.PUBLICATION),
                settings.asIs(),
                table -> requestFor(table).has(Options.SETTLE));
        ReplicationTopology topology = new ReplicationTopology(sessions, options, servers, catalogs, relations);
        TableSelection selection =
                TableSelection.of(settings.tables(), servers.side1().searchPath(), relations, topology);
        decided.addAll(selection.decided());
        notes.addAll(PlanNotes.onServers(servers));
        notes.addAll(selection.notes());

        planTables(selection.tables(), selection.pairing(), topology);
        if (request.get(Options.LARGE_OBJECTS)) {
            planLargeObjects();
        }
        sessions.each(Session::commit);
        ShardAssignment shard = new ShardAssignment(settings, plans, decided);
        List<TablePlan> scans = new ScanPlanner(settings, shard).plan(plans);
        return new ComparisonPlan(
                servers,
                scans,
                List.copyOf(decided),
                shard,
                maxWorkers,
                topology,
                selection.pairing().names(),
                List.copyOf(notes));
    }

    /** A catalog may hold many relations, so only the named ones are read where no others can matter. */
    private Pair<Map<TableName, Relation>> readRelations(Pair<ReplicationCatalog> catalogs) {
        Set<String> names =
                catalogs.both(ReplicationCatalog::isEmpty) ? settings.tables().literalNames() : null;
        Pair<Map<TableName, Relation>> found = sessions.both(session -> Relation.read(session, names));
        boolean hasChildren = found.either(side -> side.values().stream().anyMatch(Relation::hasChildren));
        // A name that is found nowhere takes the others to suggest one.
        boolean unknown = names != null
                && names.stream()
                        .anyMatch(name -> found.both(side -> side.keySet().stream()
                                .noneMatch(table -> table.name().equals(name))));
        return names != null && (hasChildren || unknown)
                ? sessions.both(session -> Relation.read(session, null))
                : found;
    }

    private Request requestFor(TableName table) {
        return request.at(table.schema(), table.name());
    }

    private TableSettings settingsFor(TableName table) {
        return parsedSettings.computeIfAbsent(requestFor(table), TableSettings::of);
    }

    private void planTables(List<SelectedTable> selection, TablePairing pairing, ReplicationTopology topology) {
        Pair<List<Relation>> wanted = Pair.of(side ->
                selection.stream().map(each -> each.sides().get(side).toRead()).toList());
        Pair<Map<Long, Table>> details =
                sessions.both(session -> TableReader.read(session, wanted.get(session.side())));
        requireExcludedColumns(details.side1().values());
        // A zone that does not exist is an error even where no column needs it.
        request.find(Options.TIMEZONE).ifPresent(databases.side2()::zoneName);
        Pair<Long> lockTableSize =
                sessions.both(session -> session.one(LOCK_TABLE_SIZE).number("size"));
        CompetingSources competing = new CompetingSources(
                selection, pairing, name -> settingsFor(name).filter());
        for (SelectedTable selected : selection) {
            Pair<Relation> relations = selected.relations();
            Pair<Table> own = Pair.of(side ->
                    requireNonNull(details.get(side).get(relations.get(side).oid())));
            Relation side1 = relations.side1();
            NameMap.ColumnNames columns = pairing.names().columns(side1.name(), side1.ancestors());
            Pair<Table> tables = new Pair<>(own.side1(), own.side2().renamed(columns));
            TableReplication replication =
                    topology.of(relations, !columns.renamed().isEmpty());
            boolean shared = competing.existFor(selected);
            add(tables.side1(), () -> planParts(selected, tables, pairing, replication, lockTableSize, shared));
        }
    }

    /**
     * One plan, or several if the table has too many partitions to lock at once.
     *
     * @param shared whether another table maps to the same table of side 2, and no filter tells their rows apart
     */
    private List<TablePlan> planParts(
            SelectedTable selected,
            Pair<Table> tables,
            TablePairing pairing,
            TableReplication replication,
            Pair<Long> lockTableSize,
            boolean shared) {
        String condition = Sql.and(outside(tables, selected), selected.condition());
        TableName name = tables.side1().name();
        TableSettings tableSettings = settingsFor(name);

        PartitionGroups groups = new PartitionGroups(sessions, selected, tables, pairing, lockTableSize, hashesAgree);
        List<PartitionGroups.TablePart> parts = groups.parts();
        // Two databases of one cluster share its lock table.
        int sidesSharing = servers.map(ServerFacts::system).same() ? 2 : 1;
        maxWorkers = (int) Math.max(1, Math.min(maxWorkers, groups.maxWorkers() / sidesSharing));
        if (parts.size() > 1) {
            notes.add(Note.Code.TABLE_PARTS.note(
                    "table \"" + name + "\" has too many partitions or children to lock at once, so it is compared in "
                            + parts.size() + " parts, which go by their names"));
        }
        String refusal = shared && !tableSettings.ignoresExtra() ? SHARED_TABLE_REFUSAL : selected.refusal();
        List<TablePlan> planned = new ArrayList<>();
        for (PartitionGroups.TablePart part : parts) {
            Pair<Table> pair =
                    new Pair<>(part.tables().side1(), part.tables().side2().refusing(refusal));
            planned.add(new TablePlanner(settings, tableSettings, servers, databases, pair, replication)
                    .plan(name.name(), Sql.and(condition, part.condition())));
        }
        return planned;
    }

    private void planLargeObjects() {
        Table objects = Table.largeObjects();
        TableSettings whole = TableSettings.of(request).forLargeObjects();
        TablePlanner planner =
                new TablePlanner(settings, whole, servers, databases, Pair.of(side -> objects), TableReplication.NONE);
        add(objects, () -> List.of(planner.plan(objects.name().name(), "")));
    }

    /** A table that cannot be planned fails by itself. */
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
    private void requireExcludedColumns(Collection<Table> tables) {
        Map<String, Boolean> found = new TreeMap<>();
        for (Table table : tables) {
            for (String typed : requestFor(table.name()).names(Options.EXCLUDE_COLUMNS)) {
                found.merge(typed, table.columnMeantBy(typed).isPresent(), Boolean::logicalOr);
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
    private String outside(Pair<Table> tables, SelectedTable selected) {
        StringJoiner outside = new StringJoiner(" AND ");
        for (Side side : Side.values()) {
            List<Relation> excluded = selected.sides().get(side).excluded();
            if (excluded.isEmpty()) {
                continue;
            }
            // The server's own test of a hash bound names the table, which the other side may call otherwise.
            PartitionConditions bounds = new PartitionConditions(sessions.get(side), tables, excluded, hashesAgree);
            boolean rewrites = bounds.arePortable() && !tables.map(Table::name).same();
            for (Relation partition : excluded) {
                outside.add((rewrites ? bounds.of(List.of(partition)) : bounds.printed(partition)) + " IS NOT TRUE");
            }
        }
        return outside.toString();
    }
}
