package io.pgcmp.internal.report.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.report.summary.ResultFields;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Narrowing;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.model.WatchStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The series of a Prometheus text file, which may come from many runs. Putting a run replaces the series with its
 * labels and keeps the rest.
 */
public final class MetricSeries {
    private static final String FIRST_LINE = "# pgcmp metrics, format version 1";
    private static final String SERIES = "(\\w+)\\{(audit=Q,replica=Q)((?:,\\w+=Q)*+)} ([0-9]+(?:\\.[0-9]+)?)"
            .replace("Q", "\"(?:[^\"\\\\]++|\\\\[\"\\\\n])*+\"");

    /** Whose run it is. The replica may be empty. */
    public record Labels(String audit, String replica) {
        private String text() {
            return label("audit", audit).substring(1) + label("replica", replica);
        }
    }

    /** One line: the run's labels, then any others, each after a comma. */
    private record Series(String metric, String run, String others, String value) {}

    private final List<Series> series = new ArrayList<>();

    public MetricSeries() {}

    /** Takes what it can from a file's bytes. A line that does not parse would make node_exporter drop them all. */
    public MetricSeries(byte[] file) {
        String text = new String(file, UTF_8);
        Pattern pattern = Pattern.compile(SERIES);
        for (String line : text.contains(FIRST_LINE) ? text.split("\n", -1) : new String[0]) {
            Matcher parts = pattern.matcher(line.strip());
            if (parts.matches()) {
                series.add(new Series(parts.group(1), parts.group(2), parts.group(3), parts.group(4)));
            }
        }
    }

    /** Records a run. One in which a table failed does not count as complete. */
    public MetricSeries put(Labels labels, Result result) {
        String run = labels.text();
        start(run, result.status(), result.run().started(), result.run().elapsed(), this);
        result.tables().forEach(table -> table(run, table));
        result.catalogFindings().stream()
                .filter(finding -> !finding.isListedAsRows())
                .map(finding -> label("kind", finding.kind().toString())
                        + label("severity", finding.severity().toString()))
                .collect(Collectors.groupingBy(others -> others, TreeMap::new, Collectors.counting()))
                .forEach((others, count) -> add(MetricFamily.FINDINGS, run, others, count));
        Narrowing.of(result).stream()
                .map(each -> label("table", Objects.toString(each.table(), ""))
                        + label("kind", each.kind().toString()))
                .distinct()
                .forEach(others -> add(MetricFamily.NARROWED, run, others, 1));
        result.coverage().ifPresent(coverage -> {
            add(MetricFamily.COVERED_RATIO, run, "", share(coverage));
            add(MetricFamily.MAX_AGE_SECONDS, run, "", seconds(coverage.maxAge()));
            coverage.runsNeeded().ifPresent(runs -> add(MetricFamily.RUNS_NEEDED, run, "", runs));
        });
        WatchStatus watched = result.watchStatus();
        if (watched != null) {
            Optional.ofNullable(watched.verifiedAt())
                    .ifPresent(at -> add(MetricFamily.WATCH_VERIFIED_TIMESTAMP_SECONDS, run, "", at.getEpochSecond()));
            add(MetricFamily.WATCH_LAG_SECONDS, run, "", seconds(watched.lag()));
            add(MetricFamily.WATCH_UNPROVEN_TABLES, run, "", watched.unproven().size());
        }
        return this;
    }

    /** Records a run that failed as a whole, and has just ended. */
    public void putFailure(Labels labels, Instant started) {
        putFailure(labels, started, this);
    }

    /** The same, with the time of the last complete run as {@code earlier} has it. */
    public MetricSeries putFailure(Labels labels, Instant started, MetricSeries earlier) {
        start(labels.text(), Status.ERROR, started, Duration.between(started, Instant.now()), earlier);
        return this;
    }

    /** Drops the series of all other runs, such as those of an audit that is no longer configured. */
    public void retain(Collection<Labels> kept) {
        List<String> runs = kept.stream().map(Labels::text).toList();
        series.removeIf(each -> !runs.contains(each.run));
    }

    private void start(String run, Status status, Instant started, Duration elapsed, MetricSeries earlier) {
        MetricFamily complete = MetricFamily.LAST_COMPLETE_RUN_TIMESTAMP_SECONDS;
        List<Series> carried = earlier.series.stream()
                .filter(each -> each.run.equals(run) && each.metric.equals(complete.metric))
                .toList();
        series.removeIf(each -> each.run.equals(run));
        long ended = started.plus(elapsed).getEpochSecond();
        status(MetricFamily.STATUS, run, "", status);
        add(MetricFamily.LAST_RUN_TIMESTAMP_SECONDS, run, "", ended);
        add(MetricFamily.DURATION_SECONDS, run, "", seconds(elapsed));
        if (status == Status.ERROR) {
            series.addAll(carried);
        } else {
            add(complete, run, "", ended);
        }
    }

    private void table(String run, TableResult table) {
        String name = label("table", table.table());
        Counts counts = table.counts();
        int schema = table.schema().size();
        status(MetricFamily.TABLE_STATUS, run, name, table.status());
        add(MetricFamily.TABLE_DURATION_SECONDS, run, name, seconds(table.elapsed()));
        add(MetricFamily.TABLE_ROWS, run, name + label("side", "1"), counts.rows1());
        add(MetricFamily.TABLE_ROWS, run, name + label("side", "2"), counts.rows2());
        add(MetricFamily.TABLE_DIFFERENCES, run, name + label("kind", "changed"), counts.changed());
        add(MetricFamily.TABLE_DIFFERENCES, run, name + label("kind", "missing"), counts.missing());
        add(MetricFamily.TABLE_DIFFERENCES, run, name + label("kind", "extra"), counts.extra());
        add(MetricFamily.TABLE_DIFFERENCES, run, name + label("kind", "unsettled"), counts.unsettled());
        add(MetricFamily.TABLE_DIFFERENCES, run, name + label("kind", "schema"), schema);
        Coverage coverage = table.coverage();
        if (coverage != null) {
            Instant verifiedAt = Objects.requireNonNullElse(coverage.verifiedAt(), Instant.EPOCH);
            add(MetricFamily.TABLE_COVERED_RATIO, run, name, share(coverage));
            add(MetricFamily.TABLE_VERIFIED_TIMESTAMP_SECONDS, run, name, verifiedAt.getEpochSecond());
        }
    }

    private static String share(Coverage coverage) {
        return BigDecimal.valueOf(coverage.share()).stripTrailingZeros().toPlainString();
    }

    private static String seconds(Duration elapsed) {
        return ResultFields.seconds(elapsed).toPlainString();
    }

    private void status(MetricFamily family, String run, String others, Status status) {
        for (Status each : Status.values()) {
            add(family, run, others + label("status", each.toString()), each == status ? 1 : 0);
        }
    }

    private void add(MetricFamily family, String run, String others, Object value) {
        series.add(new Series(family.metric, run, others, value.toString()));
    }

    private static String label(String name, String value) {
        return "," + name + "=\""
                + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }

    public void writeTo(OutputStream out) throws IOException {
        out.write((FIRST_LINE + "\n").getBytes(UTF_8));
        for (MetricFamily family : MetricFamily.values()) {
            String name = family.metric;
            out.write(("# HELP " + name + " " + family.help + "\n# TYPE " + name + " gauge\n").getBytes(UTF_8));
            for (Series each : series) {
                if (each.metric.equals(name)) {
                    out.write((name + "{" + each.run + each.others + "} " + each.value + "\n").getBytes(UTF_8));
                }
            }
        }
    }
}
