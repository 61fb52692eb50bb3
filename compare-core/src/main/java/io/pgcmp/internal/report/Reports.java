package io.pgcmp.internal.report;

import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.internal.report.diff.DiffWriter;
import io.pgcmp.internal.report.diff.TextDiff;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.internal.report.html.ReportPage;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.report.metrics.MetricsFile;
import io.pgcmp.internal.report.summary.SummaryFile;
import io.pgcmp.model.Format;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/**
 * Every output of one run. Open it before comparing, then call {@link #write} or {@link #fail}. Thread-safe, so that
 * a shutdown hook may call {@code fail}.
 */
public final class Reports implements AutoCloseable {
    private final Instant started = Instant.now();
    private final OutputPaths outputs = new OutputPaths();
    private final Format format;
    private final boolean keysOnly;

    /** The metrics as they were before this run. */
    private MetricSeries earlier = new MetricSeries();

    private Reports(Request request) {
        format = request.get(Options.FORMAT);
        keysOnly = request.get(Options.KEYS_ONLY);
    }

    /**
     * Checks that every output can be written, and removes what an earlier run left there, metrics aside.
     *
     * @throws PgcmpException if one cannot be; the others then record that failure
     */
    public static Reports open(Request request, OutputStream stdout) {
        return open(request, stdout, List.of());
    }

    /** The same for a run that uses other files, as {@code merge} does: no output may be one of them. */
    public static Reports open(Request request, OutputStream stdout, List<Path> inputs) {
        Reports reports = new Reports(request);
        try {
            List<PgcmpException> refusals = reports.outputs.open(request, stdout, inputs);
            reports.outputs.find(OutputPaths.Kind.METRICS).ifPresent(target -> reports.earlier = metrics(target));
            if (!refusals.isEmpty()) {
                throw refusals.get(0);
            }
            return reports;
        } catch (PgcmpException e) {
            try (reports) {
                reports.fail(e);
                throw e;
            }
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
    public synchronized void write(Result result, AuditTrend history) {
        try {
            ReportPage page = outputs.find(OutputPaths.Kind.PAGE).isPresent() ? new ReportPage(result, keysOnly) : null;
            outputs.write((kind, target, out) -> {
                switch (kind) {
                    case DIFF -> diff(page == null ? result : page.sampling(), out);
                    case SUMMARY -> SummaryFile.write(result, history.change(), out);
                    case PAGE -> Objects.requireNonNull(page).write(history, out);
                    case METRICS -> {
                        MetricSeries metrics = metrics(target);
                        metrics.put(labels(target), result);
                        metrics.writeTo(out);
                    }
                }
            });
        } catch (RuntimeException | OutOfMemoryError e) {
            PgcmpException failure = PgcmpException.of(e);
            fail(failure, history);
            throw failure;
        }
    }

    /** Records a run that failed as a whole, wherever that is still possible. Never throws. */
    public void fail(PgcmpException error) {
        fail(error, AuditTrend.NONE);
    }

    /** The same, with earlier runs for the page to show. */
    public synchronized void fail(PgcmpException error, AuditTrend history) {
        RunFailure failure = new RunFailure(started, Duration.between(started, Instant.now()), error.describe());
        outputs.overwrite(error, (kind, target, out) -> {
            switch (kind) {
                case DIFF -> diff(failure, out);
                case SUMMARY -> SummaryFile.write(failure, out);
                case PAGE -> ReportPage.write(failure, history, out);
                case METRICS -> {
                    MetricSeries metrics = metrics(target);
                    metrics.putFailure(labels(target), started, earlier);
                    metrics.writeTo(out);
                }
            }
        });
    }

    private void diff(Result result, OutputStream out) throws IOException {
        if (format == Format.JSONL) {
            DiffFile.write(result, keysOnly, out);
        } else {
            TextDiff.write(result, keysOnly, out);
        }
    }

    private void diff(RunFailure failure, OutputStream out) throws IOException {
        if (format == Format.JSONL) {
            new DiffWriter(out, keysOnly).failure(failure);
        } else {
            TextDiff.write(failure, out);
        }
    }

    private static MetricSeries metrics(OutputTarget target) {
        return target.inPlace() ? new MetricSeries() : MetricsFile.read(target.file());
    }

    /** Named after the file, because node_exporter refuses a series that two of its files hold. */
    private static MetricSeries.Labels labels(OutputTarget target) {
        String name = target.inPlace() ? "pgcmp" : String.valueOf(target.file().getFileName());
        return new MetricSeries.Labels(name.replaceFirst("\\.prom$", ""), "");
    }

    @Override
    public synchronized void close() {
        outputs.close();
    }
}
