package io.pgcmp.internal.run;

import io.pgcmp.internal.check.CatalogRows;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.KeySet;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps drift known in an audit whose shard changes from run to run. What the last run reported, and this shard does not
 * cover, is checked by key and added to this run's result. So each run hands it on to the next. A table whose
 * differences can no longer be looked up is compared whole.
 */
public final class OtherShards {
    private static final Note LISTED_ONLY = Note.Code.LISTED_ROWS_ONLY.note(
            "the table is in another shard, so only the rows that differed in the last run were looked at");

    /**
     * A shard's result with what is carried over.
     *
     * @param cleared the tables of other shards that no longer differ. They were not compared, so the result leaves them out
     */
    public record Carried(Result result, List<TableResult> cleared) {}

    private final ComparisonRun comparison;
    private final KeyRecheck recheck;
    private final boolean split;

    public OtherShards(ComparisonRun comparison) {
        this.comparison = comparison;
        recheck = new KeyRecheck(comparison.context(), comparison.retry(), ConcurrentHashMap.newKeySet());
        split = comparison.comparisonPlan().shard().ofEachTable().count() > 1;
    }

    public Carried carry(Collection<TableResult> earlier, List<Finding> earlierFindings, Result now) {
        Map<String, TableResult> own =
                now.tables().stream().collect(Collectors.toMap(TableResult::table, table -> table));
        Map<String, TablePlan> plans =
                comparison.comparisonPlan().plans().stream().collect(Collectors.toMap(TablePlan::name, plan -> plan));
        Map<String, TableResult> decided = comparison.comparisonPlan().decided().stream()
                .collect(Collectors.toMap(TableResult::table, table -> table));
        Queue<TableResult> parts = new ConcurrentLinkedQueue<>();
        // Only shard 0 checks sequences and definitions, so they stay as it found them.
        boolean checksCatalogs = now.run().shard().index() == 0;
        List<Finding> findings = new ArrayList<>(now.catalogFindings());
        earlierFindings.stream()
                .filter(finding -> !checksCatalogs && finding.kind() != Finding.ObjectKind.LARGE_OBJECT)
                .forEach(findings::add);
        List<Consumer<SliceWorker>> rechecks = new ArrayList<>();
        List<TablePlan> withoutKeys = new ArrayList<>();
        for (TableResult table : earlier) {
            TableResult compared = own.get(table.table());
            TablePlan plan = plans.get(table.table());
            if (table.status() == Status.MATCH || (compared != null && compared.error() == null && !split)) {
                continue;
            }
            if (plan != null && !canLookUp(plan, table)) {
                withoutKeys.add(plan);
            } else if (plan != null) {
                rechecks.add(worker -> parts.add(recheck(plan, table, compared, worker)));
            } else if (compared == null && decided.containsKey(table.table())) {
                parts.add(decided.get(table.table()));
            } else if (compared == null && !checksCatalogs && table.table().equals(CatalogRows.SEQUENCES)) {
                parts.add(table);
            }
        }
        new SliceScheduler(comparison.context(), comparison.jobs()).runEach(rechecks);
        List<TableResult> whole = comparison.compareApart(withoutKeys, comparison.context(), comparison.jobs());
        parts.addAll(whole);
        List<TableResult> cleared = parts.stream()
                .filter(part -> part.status() == Status.MATCH && !own.containsKey(part.table()))
                .toList();
        parts.removeIf(part -> part.status() == Status.MATCH);
        whole.stream().filter(table -> table.status() != Status.MATCH).forEach(table -> own.remove(table.table()));
        if (parts.isEmpty() && findings.equals(now.catalogFindings())) {
            return new Carried(now, cleared);
        }
        List<TableResult> all = Stream.concat(
                        now.tables().stream().filter(table -> own.containsKey(table.table())), parts.stream())
                .toList();
        // The result now overlaps those of other shards, so merge must not take it for one of their set.
        Run run = comparison.run();
        Run wider = new Run(run.servers(), run.selection() + "+", run.shard(), run.started(), run.elapsed());
        List<TableResult> tables =
                DifferenceSpool.joinTables(all, comparison.context().tempFile());
        return new Carried(new Result(wider, tables, findings, now.typedNotes(), now.storage()), cleared);
    }

    /** An undecided finding stands for rows whose keys an earlier run had lost already. */
    private static boolean canLookUp(TablePlan plan, TableResult earlier) {
        return earlier.findings().stream().noneMatch(finding -> finding.severity() == Finding.Severity.UNDECIDED)
                && (!earlier.differences().iterator().hasNext() || KeyRecheck.hasKeys(plan, earlier));
    }

    private TableResult recheck(
            TablePlan plan, TableResult earlier, @Nullable TableResult compared, SliceWorker worker) {
        DifferenceSpool rows = new DifferenceSpool(comparison.context().tempFile());
        KeySet keys = new KeySet();
        keys.addNew(compared == null ? List.of() : compared.differences(), difference -> {});
        keys.addNew(KeyRecheck.inColumnsOf(plan, earlier), rows::add);
        List<Note> notes = compared == null ? List.of(LISTED_ONLY) : List.of();
        TableResult listed = plan.result(Method.BLOCKS, rows.counts(), Duration.ZERO, notes, rows.finish());
        if (rows.isEmpty()) {
            return listed;
        }
        TableResult left = recheck.run(plan, listed, worker);
        if (left.error() == null) {
            return plan.result(
                    Method.BLOCKS,
                    left.counts(),
                    left.elapsed(),
                    Stream.concat(notes.stream(), left.typedNotes().stream()).toList(),
                    left.differences());
        }
        boolean listable = earlier.layout().columns().equals(plan.layout().columns());
        return DifferenceSpool.joinTables(listable ? List.of(listed, left) : List.of(left))
                .get(0);
    }
}
