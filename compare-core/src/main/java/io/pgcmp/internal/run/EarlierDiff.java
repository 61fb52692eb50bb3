package io.pgcmp.internal.run;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.check.CatalogRows;
import io.pgcmp.internal.plan.KeySearch;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.KeyReader.SizedKey;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.report.diff.DiffReader;
import io.pgcmp.internal.scan.IndexCheck;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Side;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The diff file of {@code --from}. Only its keys are used: their rows are read and settled again. */
public final class EarlierDiff {
    private final Path path;
    private final DiffReader reader;

    /** Without its differences. */
    private final Result earlier;

    public EarlierDiff(Path path, DiffReader reader) {
        this.path = path;
        this.reader = reader;
        earlier = reader.facts();
    }

    /** The tables that the file reports on. */
    List<String> tables() {
        return earlier.tables().stream()
                .map(TableResult::table)
                .filter(name -> !name.startsWith("pg_catalog."))
                .toList();
    }

    public void requireServers(Run run) {
        for (Side side : Side.values()) {
            Run.Server then = earlier.run().servers().get(side);
            String now = run.servers().get(side).identity();
            if (!then.identity().equals(now)) {
                String restartHint = ServerFacts.isIdentified(then.identity()) && ServerFacts.isIdentified(now)
                        ? ""
                        : " Without EXECUTE on pg_control_system(), a restarted server is not recognised.";
                throw new PgcmpException("diff file \"" + path + "\" comes from other servers")
                        .detail("Its " + side + " was " + then.dsn() + ".")
                        .hint("Check --dsn1 and --dsn2, or leave out --from." + restartHint);
            }
        }
    }

    /** What is left now of the file's differences, as a comparison would report it. */
    public Result recheck(ComparisonRun comparison, boolean apply, boolean sequences, Set<Long> stalls) {
        Map<String, TablePlan> plans = new HashMap<>();
        comparison.comparisonPlan().plans().forEach(plan -> plans.put(plan.name(), plan));
        List<TableResult> tables = new ArrayList<>(comparison.comparisonPlan().decided());
        Set<String> decided = tables.stream().map(TableResult::table).collect(Collectors.toSet());
        List<Note> notes = new ArrayList<>(comparison.comparisonPlan().notes());
        notes.add(Note.Code.LISTED_ROWS_ONLY.note(
                "only the rows that \"" + path + "\" lists were looked at; the counts of rows start from that file's"));
        boolean keysSuffice = apply && !sequences && plans.values().stream().allMatch(EarlierDiff::repairSettles);
        Set<String> unplanned = new TreeSet<>();
        Queue<TableResult> rechecked = new ConcurrentLinkedQueue<>();
        List<Consumer<SliceWorker>> rechecks = new ArrayList<>();
        for (TableResult table :
                reader.result(comparison.context().tempFile(), keysSuffice).tables()) {
            TablePlan plan = plans.remove(table.table());
            if (plan != null) {
                rechecks.add(worker -> rechecked.add(recheck(comparison, plan, table, apply, stalls, worker)));
            } else if (table.table().equals(CatalogRows.SEQUENCES) && sequences) {
                tables.add(table);
            } else if (table.status() != Status.MATCH
                    && !decided.contains(table.table())
                    && !(table.table().equals(CatalogRows.SEQUENCES)
                            && comparison.context().settings().sequences())) {
                unplanned.add(table.table());
            }
        }
        requireNoParts(comparison, unplanned);
        new SliceScheduler(comparison.context(), comparison.jobs()).runEach(rechecks);
        tables.addAll(rechecked);
        unplanned.forEach(
                name -> notes.add(Note.Code.LEFT_OUT.note(name + " differs in the diff file, but is not selected")));
        Set<String> unlisted = new HashSet<>(plans.keySet());
        if (sequences && tables.stream().noneMatch(table -> table.table().equals(CatalogRows.SEQUENCES))) {
            unlisted.add(CatalogRows.SEQUENCES);
        }
        unlisted.forEach(name -> tables.add(TableResult.failed(
                name,
                new PgcmpException("table \"" + name + "\" is not in diff file \"" + path + "\"")
                        .hint("Select what the comparison did, or a part of it."))));
        tables.sort(Comparator.comparing(TableResult::table));
        return new Result(
                comparison.run(), tables, List.of(), notes, comparison.context().tempFile()::close);
    }

    /**
     * A table with many partitions is compared in parts, each under the name of a partition. The parts change with the
     * partitions, so a name without a plan may hold differences of a selected table.
     */
    private void requireNoParts(ComparisonRun comparison, Set<String> unplanned) {
        List<TablePlan> plans = comparison.comparisonPlan().plans();
        if (unplanned.isEmpty() || plans.isEmpty()) {
            return;
        }
        Set<TableName> selected = new HashSet<>();
        plans.forEach(plan ->
                plan.tables().forEach(table -> selected.add(table.entry().name())));
        Function<Session, Map<TableName, Relation>> readAll = session -> {
            session.begin(plans.get(0).settings(), "");
            Map<TableName, Relation> relations = Relation.read(session, null);
            session.commit();
            return relations;
        };
        Pair<Map<TableName, Relation>> all = comparison.retry().with("the catalog", sessions -> sessions.both(readAll));
        all.forEach(relations -> relations.forEach((name, relation) -> {
            if (unplanned.contains(name.toString()) && !Collections.disjoint(selected, relation.ancestors())) {
                throw new PgcmpException("diff file \"" + path + "\" lists differences under \"" + name
                                + "\", which is part of a selected table")
                        .detail("The comparison divided that table otherwise than this run does.")
                        .hint("Compare again, or leave out --from.");
            }
        }));
    }

    private TableResult recheck(
            ComparisonRun comparison,
            TablePlan plan,
            TableResult table,
            boolean apply,
            Set<Long> stalls,
            SliceWorker worker) {
        RunContext context = comparison.context();
        boolean sameSelection =
                comparison.run().selection().equals(earlier.run().selection());
        try {
            requireUsable(plan, table, sameSelection);
            requireSoundIndexes(comparison, plan, table.differences());
            if (!table.differences().iterator().hasNext() || (apply && repairSettles(plan))) {
                return plan.result(Method.BLOCKS, table.counts(), Duration.ZERO, List.of(), table.differences());
            }
            return new KeyRecheck(context, comparison.retry(), stalls).run(plan, table, worker);
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            return TableFailure.of(plan, e);
        }
    }

    /** Each batch of a repair reads its rows afresh. Without a unique key, though, some rows may get into no batch. */
    private static boolean repairSettles(TablePlan plan) {
        return plan.mode() == ReplicationMode.NONE && plan.unique();
    }

    /** The file cannot vouch for the indexes as they are now, so they must find the rows that a scan finds. */
    private static void requireSoundIndexes(
            ComparisonRun comparison, TablePlan plan, Iterable<Difference> differences) {
        Pair<KeySearch> searches = Pair.of(side -> new KeySearch(plan, side));
        Retry retry = comparison.retry();
        KeyReader reader = new KeyReader(plan);
        reader.inScannedBatches(
                KeyDifferences.of(differences), found -> SizedKey.of(found).bytes(), batch -> {
                    List<TextTuple> keys =
                            batch.stream().map(KeyDifferences::key).distinct().toList();
                    comparison.context().throttle().admit(plan.size().heapBytes());
                    Function<Session, Boolean> isSound =
                            session -> findsAllRows(session, plan, searches.get(session.side()), keys);
                    Pair<Boolean> sound =
                            retry.with("table \"" + plan.name() + "\"", sessions -> sessions.both(isSound));
                    if (!sound.side1() || !sound.side2()) {
                        throw IndexCheck.failure();
                    }
                });
    }

    private static boolean findsAllRows(Session session, TablePlan plan, KeySearch search, List<TextTuple> keys) {
        if (!search.hasIndex()) {
            return true;
        }
        Snapshots.begin(session, plan);
        session.script("SET LOCAL enable_indexonlyscan = off");
        // A search may find other keys too. Only if the two have found different ones are the rows fetched and counted.
        String hash = RowHashes.fresh(plan).of(plan.key(), session.side()) + " AS hash";
        String fields = String.join(", ", plan.keyFields(session.side()));
        boolean sound = agree(
                        search,
                        keys,
                        hash,
                        each -> session.one(
                                        "SELECT coalesce(sum(hash >> 24), 0) AS sum FROM (" + each.sql() + ") found")
                                .number("sum"))
                || agree(search, keys, fields, each -> count(session, each));
        session.commit();
        return sound;
    }

    private static long count(Session session, KeySearch.Search search) {
        LongAdder rows = new LongAdder();
        session.forEachRow(search.sql(), row -> rows.add(search.wanted().test(row) ? 1 : 0));
        return rows.sum();
    }

    private static boolean agree(
            KeySearch search, List<TextTuple> keys, String fields, ToLongFunction<KeySearch.Search> sum) {
        return sum.applyAsLong(search.byHash(keys, fields, ""))
                == search.searches(keys, fields, "").stream().mapToLong(sum).sum();
    }

    /** A key that is spelt otherwise now would find no row on either side, and so pass for repaired. */
    private void requireUsable(TablePlan plan, TableResult table, boolean sameSelection) {
        String subject = "table \"" + plan.name() + "\" ";
        if (table.error() != null || table.method() == null) {
            throw new PgcmpException(subject + "was not compared in diff file \"" + path + "\"");
        }
        Layout then = table.layout();
        Layout now = plan.layout();
        if (!Objects.equals(then.table2(), now.table2())) {
            throw new PgcmpException(subject + "was compared with another table in diff file \"" + path + "\"")
                    .hint(
                            then.table2() == null
                                    ? "Leave out --table2 and --map."
                                    : "Give --table2 " + then.table2() + ", or the same --map.");
        }
        if (now.columns2().keySet().stream().anyMatch(name -> !then.columns2().containsKey(name))
                || !plan.tables()
                        .side2()
                        .columnNames()
                        .renamed()
                        .entrySet()
                        .containsAll(then.columns2().entrySet())) {
            throw new PgcmpException(
                            subject + "was compared under other names for its columns in diff file \"" + path + "\"")
                    .hint("Give the same --map as the comparison had.");
        }
        if (!plan.tableSettings().ignoresExtra()
                && table.typedNotes().stream().anyMatch(note -> note.code() == Note.Code.EXTRA_IGNORED)) {
            throw new PgcmpException(subject + "was compared with --ignore-extra in diff file \"" + path + "\"")
                    .hint("Give it here too.");
        }

        boolean keyInZone = !plan.zones().isEmpty()
                && plan.key().stream()
                        .anyMatch(column ->
                                column.columns().either(each -> each.type().holds("timestamptz")));
        if (!now.hasKeysOf(then) || !then.columns().containsAll(now.columns()) || (keyInZone && !sameSelection)) {
            throw new PgcmpException(subject + "was compared otherwise in diff file \"" + path + "\"")
                    .hint("Give the same selection options as the comparison had, such as --all, --key and --columns."
                            + " If the table has been altered, compare again.");
        }
        Iterator<Difference> differences = table.differences().iterator();
        if (differences.hasNext()
                && differences.next().key().size() != plan.key().size()) {
            throw new PgcmpException(subject + "has no key, and diff file \"" + path + "\" has no values")
                    .hint("Compare without --keys-only, or leave out --from.");
        }
    }
}
