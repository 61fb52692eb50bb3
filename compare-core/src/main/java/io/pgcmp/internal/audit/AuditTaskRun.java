package io.pgcmp.internal.audit;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.history.ChangeTracker;
import io.pgcmp.internal.audit.history.RunHistory;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.OutputKind;
import io.pgcmp.internal.report.OutputSettings;
import io.pgcmp.internal.report.Reports;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.internal.report.html.ChangeMarks;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.OtherShards;
import io.pgcmp.model.Format;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of one task: compares, and records the result or the failure everywhere. */
final class AuditTaskRun {

    private final AuditTask task;
    private final AuditRunner runner;
    private final Listener listener;
    private final List<Reports> reports = new ArrayList<>();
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
                KnownDrift known = new KnownDrift(run, opened);
                known.outdateSlices();
                return run.compare(found -> delivered.add(write(found, known, opened)));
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

    /** Returns what was written. */
    private Result write(Result found, KnownDrift known, RunHistory opened) {
        OtherShards.Carried carried = known.carryInto(found);
        Result result = carried.result();
        List<TableResult> looked = Stream.concat(result.tables().stream(), carried.cleared().stream())
                .toList();
        ChangeTracker changes =
                new ChangeTracker(looked, task.selection(), task.outputs().keysOnly(), opened.salt());
        changes.addFindings(result.catalogFindings(), task.definitions());
        known.shards().forEach(shard -> changes.alsoCovers(task.selection(shard)));
        trend = withChanges(changes, opened);
        for (Reports each : reports) {
            each.write(result, trend);
            written++;
        }
        return result;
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
