package io.pgcmp.internal.audit.config;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.history.RetentionPolicy;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.internal.report.OutputSettings;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Narrowing;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One audit on one of its replicas, which is one comparison.
 *
 * @param options all but the DSNs
 */
public record AuditTask(
        String audit,
        Pair<ConfiguredServer> servers,
        Optional<String> database,
        Request options,
        RetentionPolicy keep) {
    /** The lowest that a comparison's own default can be. Connections are set aside before the server can be asked. */
    private static final int DEFAULT_JOBS = 2;

    public String replica() {
        return servers.side2().name();
    }

    public String name() {
        return audit + "/" + replica();
    }

    public MetricSeries.Labels labels() {
        return new MetricSeries.Labels(audit, replica());
    }

    public OutputSettings outputs() {
        return OutputSettings.ofAudit(options);
    }

    public Optional<Path> metricsFile() {
        return options.find(Options.METRICS);
    }

    /** The jobs that it would use if budgets allowed. */
    public int wantedJobs() {
        return options.find(Options.JOBS).orElse(Math.max(DEFAULT_JOBS, options.get(Options.MIN_JOBS)));
    }

    /** What decides which rows are compared, in the form from which the history's fingerprints are made. */
    public String selection() {
        return selection(options.get(Options.SHARD));
    }

    public String selection(Shard shard) {
        return options.selection() + " " + shard;
    }

    /** The same for definitions, which one shard compares for all. */
    public String definitions() {
        return options.selection() + " " + options.get(Options.DEFINITIONS) + " " + options.texts(Options.IGNORE);
    }

    /** The comparison, with the jobs that its budget allows. */
    public Request request(Map<String, String> environment, int jobs) {
        Pair<String> dsns = Pair.of(side -> {
            String dsn = servers.get(side).dsn(environment);
            return database.map(name -> Dsn.withDatabase(dsn, side, name)).orElse(dsn);
        });
        return options.with(Options.DSN1, dsns.side1())
                .with(Options.DSN2, dsns.side2())
                .with(Options.JOBS, Integer.toString(jobs))
                .with(Options.MIN_JOBS, Integer.toString(Math.min(jobs, options.get(Options.MIN_JOBS))));
    }

    public Outcome outcome(Result result, Outcome.@Nullable Change change, Path folder) {
        List<TableResult> tables = result.tables();
        return new Outcome(
                audit,
                replica(),
                result.status(),
                tables.size(),
                result.counts(),
                (int) result.findings().stream()
                        .filter(finding -> finding.severity() == Finding.Severity.BLOCKER && !finding.isListedAsRows())
                        .count(),
                tables.stream().flatMap(table -> table.namedError().stream()).toList(),
                change,
                folder,
                !Narrowing.of(result).isEmpty(),
                result.coverage().orElse(null));
    }

    public Outcome failed(PgcmpException error, @Nullable Path folder) {
        return withoutRows(0, List.of(error.describe()), folder);
    }

    /** The outcome of a run that compared no rows. Without errors, it is that of a check which passed. */
    public Outcome withoutRows(int tables, List<String> errors, @Nullable Path folder) {
        Status status = errors.isEmpty() ? Status.MATCH : Status.ERROR;
        return new Outcome(audit, replica(), status, tables, Counts.ZERO, 0, errors, null, folder, false, null);
    }
}
