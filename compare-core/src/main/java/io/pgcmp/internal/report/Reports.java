package io.pgcmp.internal.report;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.OutputPaths;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.internal.report.diff.TextDiff;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.internal.report.html.ReportPage;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.report.metrics.MetricsFile;
import io.pgcmp.internal.report.summary.SummaryFile;
import io.pgcmp.model.Format;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Every output of one run, handled so that a failure leaves none of them saying {@code match}. Open it before
 * comparing, then call {@link #write} or {@link #fail}. Thread-safe, so that a shutdown hook may call {@code fail}.
 */
public final class Reports implements AutoCloseable {
    /** What goes into each output. */
    private interface OutputWriter {
        void write(OutputKind kind, OutputTarget target, OutputStream out) throws IOException;
    }

    private record Output(OutputKind kind, OutputTarget target) {}

    private final Instant started = Instant.now();
    private final OutputSettings settings;

    /** Files come first, since a failure can take them back. Of the pipes, the diff comes last. */
    private final List<Output> outputs = new ArrayList<>();

    private final Set<OutputKind> written = EnumSet.noneOf(OutputKind.class);

    /** The metrics as they were before this run. */
    private MetricSeries earlier = new MetricSeries();

    private Reports(OutputSettings settings) {
        this.settings = settings;
    }

    /**
     * Checks that every output can be written, and removes what an earlier run left there, metrics aside.
     *
     * @throws PgcmpException if one cannot be; the others then record that failure
     */
    public static Reports open(OutputSettings settings, OutputStream stdout) {
        if (settings.usesJson()) {
            WorkerPool.background(SummaryFile::prepare); // While the run connects.
        }
        Reports reports = new Reports(settings);
        OutputPaths paths = new OutputPaths();
        settings.inputs().forEach(input -> paths.spare(input, "\"" + input + "\", which the run needs"));
        // A refusal does not stop this, so that an earlier run's files are gone from the other targets too.
        List<PgcmpException> refusals = new ArrayList<>();
        for (Path script : settings.script().stream().toList()) {
            attempt(refusals::add, () -> OutputTarget.removeEarlier(paths.claim(script, "the script")));
        }
        for (Map.Entry<OutputKind, Path> file : new TreeMap<>(settings.files()).entrySet()) {
            OutputKind kind = file.getKey();
            attempt(
                    refusals::add,
                    () -> reports.add(kind, OutputTarget.locate(paths.claim(file.getValue(), kind.option), stdout)));
        }
        if (!refusals.isEmpty()) {
            try (reports) {
                reports.fail(refusals.get(0));
                throw refusals.get(0);
            }
        }
        return reports;
    }

    private void add(OutputKind kind, OutputTarget target) {
        if (kind != OutputKind.METRICS) {
            target.clear();
        }
        target.probe();
        int files = (int)
                outputs.stream().filter(each -> !each.target.isIrrevocable()).count();
        outputs.add(files, new Output(kind, target));
        if (kind == OutputKind.METRICS) {
            earlier = MetricsFile.read(target);
        }
    }

    /**
     * Writes every output.
     *
     * @throws PgcmpException if one cannot be written; the others then record that failure
     */
    public void write(Result result) {
        write(result, AuditTrend.NONE);
    }

    /** The same, with earlier runs for the page to show. */
    public synchronized void write(Result result, AuditTrend trend) {
        try {
            boolean hasPage = outputs.stream().anyMatch(output -> output.kind == OutputKind.PAGE);
            ReportPage page = hasPage ? new ReportPage(result, settings.keysOnly(), trend) : null;
            OutputWriter writer = (kind, target, out) -> {
                switch (kind) {
                    case DIFF -> diff(page == null ? result : result.withTables(page.sampling()), out);
                    case SUMMARY -> SummaryFile.of(result, trend.change()).writeTo(out);
                    case PAGE -> Objects.requireNonNull(page).write(target, out);
                    case METRICS ->
                        MetricsFile.read(target).put(labels(target), result).writeTo(out);
                }
            };
            outputs.forEach(output -> write(output, writer));
        } catch (RuntimeException | OutOfMemoryError e) {
            PgcmpException failure = PgcmpException.of(e);
            fail(failure, trend);
            throw failure;
        }
    }

    /** Records a run that failed as a whole, wherever that is still possible. Never throws. */
    public void fail(PgcmpException error) {
        fail(error, AuditTrend.NONE);
    }

    /** The same, with earlier runs for the page to show. A pipe is never written twice. */
    public synchronized void fail(PgcmpException error, AuditTrend trend) {
        RunFailure failure = new RunFailure(started, Duration.between(started, Instant.now()), error.describe());
        OutputWriter writer = (kind, target, out) -> {
            switch (kind) {
                case DIFF -> diff(failure, out);
                case SUMMARY -> SummaryFile.of(failure).writeTo(out);
                case PAGE -> new ReportPage(failure, trend).write(target, out);
                case METRICS ->
                    MetricsFile.read(target)
                            .putFailure(labels(target), started, earlier)
                            .writeTo(out);
            }
        };
        // An interrupt is a likely cause of the error, and would close every file as soon as it is opened.
        boolean interrupted = Thread.interrupted();
        for (Output output : outputs) {
            boolean hasResult = written.contains(output.kind);
            if (hasResult && output.target.isIrrevocable()) {
                continue;
            }
            if (!attempt(error::addSuppressed, () -> write(output, writer)) && hasResult) {
                attempt(error::addSuppressed, output.target::clear);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns whether the action succeeded. */
    private static boolean attempt(Consumer<PgcmpException> onFailure, Runnable action) {
        try {
            action.run();
            return true;
        } catch (RuntimeException e) {
            onFailure.accept(PgcmpException.of(e));
            return false;
        }
    }

    private void write(Output output, OutputWriter writer) {
        if (output.target.isIrrevocable()) {
            written.add(output.kind);
        }
        AtomicFile.Content content = out -> writer.write(output.kind, output.target, out);
        if (output.kind == OutputKind.METRICS) {
            // It holds no values, and node_exporter runs as another user.
            output.target.write(content, AtomicFile.Flag.PUBLIC);
        } else {
            output.target.write(content);
        }
        written.add(output.kind);
    }

    private void diff(Result result, OutputStream out) throws IOException {
        if (settings.format() == Format.JSONL) {
            DiffFile.write(result, settings.keysOnly(), out);
        } else {
            TextDiff.write(result, settings.keysOnly(), out);
        }
    }

    private void diff(RunFailure failure, OutputStream out) throws IOException {
        if (settings.format() == Format.JSONL) {
            DiffFile.write(failure, settings.keysOnly(), out);
        } else {
            TextDiff.write(failure, out);
        }
    }

    /** Named after the file, because node_exporter refuses a series that two of its files hold. */
    private static MetricSeries.Labels labels(OutputTarget target) {
        String name = target.inPlace() ? "pgcmp" : String.valueOf(target.file().getFileName());
        return new MetricSeries.Labels(name.replaceFirst("\\.prom$", ""), "");
    }

    @Override
    public synchronized void close() {
        outputs.forEach(output -> output.target.close());
    }
}
