package io.pgcmp.internal.audit;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.history.ChangeTracker;
import io.pgcmp.internal.audit.history.RunHistory;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.report.OutputKind;
import io.pgcmp.internal.report.OutputSettings;
import io.pgcmp.internal.report.Reports;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.internal.report.html.ChangeMarks;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.OtherShards;
import io.pgcmp.internal.run.budget.CoverageStore;
import io.pgcmp.model.Format;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of one task: compares, and records the result or the failure everywhere. */
final class AuditTaskRun {

    private final AuditTask task;
    private final AuditRunner runner;
    private final Listener listener;
    private final List<Reports> reports = new ArrayList<>();
    private final Set<Shard> earlierShards = new HashSet<>();
    private final Instant started = Instant.now();
    private AuditTrend trend;
    private @Nullable RunHistory history;

    /** How many of the reports hold the result, which a later failure then leaves as they are. */
    private int written;

    AuditTaskRun(AuditTask task, AuditRunner runner) {
        this.task = task;
        this.runner = runner;
        listener = runner.listener(task);
        trend = new AuditTrend(task.name(), List.of());
    }

    Outcome run() {
        Outcome outcome;
        try {
            outcome = compare();
        } catch (RuntimeException | Error e) {
            outcome = fail(PgcmpException.of(e));
        } finally {
            reports.forEach(Reports::close);
        }
        if (history != null) {
            history.prune(task.keep(), started, listener);
        }
        return outcome;
    }

    /** Records that the task could not start. */
    Outcome refuse(PgcmpException error) {
        try {
            open(task.outputs());
        } catch (PgcmpException also) {
            error.addSuppressed(also);
        }
        try {
            return fail(error);
        } finally {
            reports.forEach(Reports::close);
        }
    }

    private Outcome compare() {
        RunHistory opened;
        try {
            open(task.outputs()); // First, so that a history which cannot be written leaves no old verdict in them.
        } finally {
            opened = openHistory();
        }

        // Only a run that is told of a page reads what the page's charts need.
        Request request = runner.request(task)
                .with(Options.HTML, opened.folder().resolve(RunHistory.PAGE).toString());
        List<Result> delivered = new ArrayList<>();
        try (TempFile tempFile = new TempFile()) {
            ComparisonRun.open(request, listener, tempFile, run -> {
                Optional<Result> earlier = earlier(run, opened);
                boolean onBudget = run.context().settings().budget().isPresent();
                earlier.filter(last -> onBudget).ifPresent(last -> startOver(run, last));
                return run.compare(
                        found -> delivered.add(write(run, found, earlier.filter(last -> !onBudget), opened)));
            });
        }
        Result result = delivered.get(0);
        Outcome outcome = task.outcome(result, trend.change(), opened.folder());
        return recordMetrics(outcome, metrics -> metrics.put(task.labels(), result));
    }

    private RunHistory openHistory() {
        RunHistory opened = new RunHistory(runner.config().history().resolve(task.name()), started);
        history = opened;
        trend = new AuditTrend(task.name(), opened.earlierRuns(task.keep(), started));
        Map<OutputKind, Path> files = Map.of(
                OutputKind.DIFF, opened.folder().resolve(RunHistory.DIFF),
                OutputKind.SUMMARY, opened.folder().resolve(RunHistory.SUMMARY),
                OutputKind.PAGE, opened.folder().resolve(RunHistory.PAGE));
        open(new OutputSettings(files, Format.JSONL, task.outputs().keysOnly()));
        return opened;
    }

    /** The last to be opened, which is the history, is written first. */
    private void open(OutputSettings outputs) {
        reports.add(0, Reports.open(outputs, runner.stdout()));
    }

    /** Carries over what {@code earlier} found in other shards, and returns what was written. */
    private Result write(ComparisonRun run, Result found, Optional<Result> earlier, RunHistory opened) {
        OtherShards.Carried carried = earlier.map(last -> new OtherShards(run).carry(last, found))
                .orElseGet(() -> new OtherShards.Carried(found, List.of()));
        Result result = carried.result();
        List<TableResult> looked = Stream.concat(result.tables().stream(), carried.cleared().stream())
                .toList();
        ChangeTracker changes =
                new ChangeTracker(looked, task.selection(), task.outputs().keysOnly(), opened.salt());
        changes.addFindings(result.catalogFindings(), task.definitions());
        earlierShards.forEach(shard -> changes.alsoCovers(task.selection(shard)));
        trend = withChanges(changes, opened);
        for (Reports each : reports) {
            each.write(result, trend);
            written++;
        }
        return result;
    }

    /**
     * The last run's result, if this run may leave rows unread. A table that it could not compare, and this run can, is as
     * the last run before that left it.
     */
    private Optional<Result> earlier(ComparisonRun run, RunHistory opened) {
        RunSettings settings = run.context().settings();
        if (settings.shard().count() == 1 && settings.budget().isEmpty()) {
            return Optional.empty();
        }
        Set<String> wanted =
                run.comparisonPlan().plans().stream().map(TablePlan::name).collect(Collectors.toSet());
        Map<String, TableResult> tables = new LinkedHashMap<>();
        Result last = null;
        try {
            for (Iterator<Path> diffs = opened.diffs().iterator();
                    (last == null || !wanted.isEmpty()) && diffs.hasNext(); ) {
                Result result = DiffFile.read(diffs.next(), run.context().tempFile());
                earlierShards.add(result.run().shard());
                Set<String> unread = new HashSet<>();
                for (TableResult table : result.tables()) {
                    if (last == null || (wanted.contains(table.table()) && table.status() != Status.MATCH)) {
                        tables.put(table.table(), table);
                    }
                    if (table.layout().equals(Layout.NONE)
                            || (table.error() != null && table.coverage() == null && !listsRows(table))) {
                        unread.add(table.table());
                    }
                }
                wanted.retainAll(unread);
                last = last == null ? result : last;
            }
        } catch (PgcmpException e) {
            listener.notice(e.getMessage() + "; its differences are not carried over");
        }
        return Optional.ofNullable(last)
                .map(it -> new Result(
                        it.run(), List.copyOf(tables.values()), it.catalogFindings(), List.of(), it.storage()));
    }

    private static boolean listsRows(TableResult table) {
        return table.counts().confirmed() + table.counts().unsettled() > 0;
    }

    /** The state directory knows nothing of what a run without a budget found, so its older slices must not vouch for those tables. */
    private static void startOver(ComparisonRun run, Result earlier) {
        List<String> tables = earlier.tables().stream()
                .filter(table -> table.coverage() == null && listsRows(table))
                .map(TableResult::table)
                .toList();
        if (!tables.isEmpty()) {
            Path state = run.context().settings().stateDirectory().orElseThrow();
            try (CoverageStore store =
                    new CoverageStore(state, run.run(), run.context().tempFile())) {
                tables.forEach(store::startOver);
                store.finish();
            }
        }
    }

    private AuditTrend withChanges(ChangeTracker changes, RunHistory opened) {
        Path file = opened.folder().resolve(RunHistory.CHANGES);
        if (opened.baseline().isPresent()) {
            try {
                ChangeMarks marks = new ChangeMarks();
                Outcome.Change change =
                        changes.write(file, opened.baseline(), ChangeTracker.MAX_BYTES_PER_PASS, marks::add);
                return new AuditTrend(task.name(), trend.past(), change, marks);
            } catch (PgcmpException e) {
                // If it was the writing that failed, it will fail again below.
                listener.notice(e.getMessage() + "; every difference counts as new");
            }
        }
        changes.write(file, Optional.empty(), ChangeTracker.MAX_BYTES_PER_PASS);
        return trend;
    }

    private Outcome fail(PgcmpException error) {
        Thread.interrupted(); // An interrupted thread cannot write a file, and this one has nothing else left to do.
        reports.stream().skip(written).forEach(each -> each.fail(error, new AuditTrend(task.name(), trend.past())));
        return recordMetrics(
                task.failed(error, history == null || written > 0 ? null : history.folder()),
                metrics -> metrics.putFailure(task.labels(), started));
    }

    private Outcome recordMetrics(Outcome outcome, Consumer<MetricSeries> change) {
        try {
            runner.metrics().record(task, change);
            return outcome;
        } catch (PgcmpException e) {
            return outcome.with(e);
        }
    }
}
