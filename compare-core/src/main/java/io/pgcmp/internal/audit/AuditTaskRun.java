package io.pgcmp.internal.audit;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.history.ChangeTracker;
import io.pgcmp.internal.audit.history.RunHistory;
import io.pgcmp.internal.audit.schedule.ConnectionSlots;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.Reports;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of one task: waits for its connections, compares, and records the result or the failure everywhere. */
final class AuditTaskRun {
    private static final Path NOWHERE = Path.of("/dev/null");

    private final AuditTask task;
    private final AuditRunner fleet;
    private final Listener listener;
    private final List<Reports> reports = new ArrayList<>();
    private final Instant started = Instant.now();
    private AuditTrend history = AuditTrend.NONE;
    private @Nullable RunHistory archive;

    /** How many of the reports hold the result, which a later failure then leaves as they are. */
    private int written;

    AuditTaskRun(AuditTask task, AuditRunner fleet) {
        this.task = task;
        this.fleet = fleet;
        listener = fleet.listener(task);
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
        if (archive != null) {
            archive.prune(task.keep(), started, listener);
        }
        return outcome;
    }

    /** Records that the task could not start. */
    Outcome refuse(PgcmpException error) {
        try {
            openOwnOutputs();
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
        RunHistory kept;
        try {
            openOwnOutputs(); // First, so that a history which cannot be written leaves no old verdict in them.
        } finally {
            kept = openArchive();
        }
        Request request = fleet.request(task);
        Result result;
        try (TempFile tempFile = new TempFile();
                ConnectionSlots seats = new ConnectionSlots(listener)) {
            seats.take(
                    fleet.config().history(),
                    fleet.budgets().needs(task),
                    fleet.budgets().limits());
            result = ComparisonRun.open(
                    request, listener, tempFile, comparison -> comparison.compare(found -> write(found, kept)));
        }
        return measure(
                task.outcome(result.tables(), history.change(), kept.folder()),
                metrics -> metrics.put(task.labels(), result));
    }

    private void openOwnOutputs() {
        Request options = task.options();
        if (Stream.of(Options.OUT, Options.SUMMARY, Options.HTML).anyMatch(options::has)) {
            open(options.has(Options.OUT) ? options : options.with(Options.OUT, NOWHERE.toString()));
        }
    }

    private RunHistory openArchive() {
        RunHistory kept = new RunHistory(fleet.config().history().resolve(task.name()), started);
        archive = kept;
        history = new AuditTrend(kept.points(), null);
        open(task.options()
                .with(Options.OUT, kept.folder().resolve(RunHistory.DIFF).toString())
                .with(Options.FORMAT, "jsonl")
                .with(Options.SUMMARY, kept.folder().resolve(RunHistory.SUMMARY).toString())
                .with(Options.HTML, kept.folder().resolve(RunHistory.PAGE).toString()));
        return kept;
    }

    /** The last to be opened, which is the history, is written first. */
    private void open(Request outputs) {
        reports.add(0, Reports.open(outputs.without(Options.METRICS), fleet.stdout()));
    }

    private void write(Result result, RunHistory kept) {
        history = new AuditTrend(history.past(), changes(result, kept));
        for (Reports each : reports) {
            each.write(result, history);
            written++;
        }
    }

    private Outcome.@Nullable Change changes(Result result, RunHistory kept) {
        ChangeTracker changes = new ChangeTracker(result.tables(), task.options(), kept.salt());
        Path file = kept.folder().resolve(RunHistory.CHANGES);
        if (kept.baseline().isPresent()) {
            try {
                return changes.write(file, kept.baseline(), ChangeTracker.MAX_BYTES_A_PASS);
            } catch (PgcmpException e) {
                // If it was the writing that failed, it will fail again below.
                listener.notice(e.getMessage() + "; every difference counts as new");
            }
        }
        changes.write(file, Optional.empty(), ChangeTracker.MAX_BYTES_A_PASS);
        return null;
    }

    private Outcome fail(PgcmpException error) {
        Thread.interrupted(); // An interrupted thread cannot write a file, and this one has nothing else left to do.
        reports.stream().skip(written).forEach(each -> each.fail(error, new AuditTrend(history.past(), null)));
        return measure(
                task.failed(error, archive == null || written > 0 ? null : archive.folder()),
                metrics -> metrics.putFailure(task.labels(), started));
    }

    private Outcome measure(Outcome outcome, Consumer<MetricSeries> change) {
        try {
            fleet.gauges().record(task, change);
            return outcome;
        } catch (PgcmpException e) {
            return outcome.with(e);
        }
    }
}
