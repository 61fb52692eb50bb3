package io.pgcmp.internal.audit.config;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.history.RetentionPolicy;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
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
    public String replica() {
        return servers.side2().name();
    }

    public String name() {
        return audit + "/" + replica();
    }

    public MetricSeries.Labels labels() {
        return new MetricSeries.Labels(audit, replica());
    }

    public Request request(Map<String, String> environment) {
        Pair<String> dsns = Pair.of(side -> {
            String dsn = servers.get(side).dsn(environment);
            return database.map(name -> Dsn.withDatabase(dsn, side, name)).orElse(dsn);
        });
        return options.with(Options.DSN1, dsns.side1()).with(Options.DSN2, dsns.side2());
    }

    public Outcome outcome(List<TableResult> tables, Outcome.@Nullable Change change, @Nullable Path folder) {
        return new Outcome(
                audit,
                replica(),
                tables.stream().map(TableResult::status).reduce(Status.MATCH, Status::worse),
                tables.size(),
                tables.stream().map(TableResult::counts).reduce(Counts.ZERO, Counts::plus),
                tables.stream().mapToInt(table -> table.schema().size()).sum(),
                tables.stream().flatMap(table -> table.namedError().stream()).toList(),
                change,
                folder);
    }

    public Outcome failed(PgcmpException error, @Nullable Path folder) {
        return outcome(List.of(), null, folder).with(error);
    }
}
