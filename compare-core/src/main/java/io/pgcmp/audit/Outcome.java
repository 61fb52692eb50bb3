package io.pgcmp.audit;

import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.model.Counts;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one audit went on one replica.
 *
 * @param schema the number of schema differences
 * @param errors each as {@link PgcmpException#describe} gives it
 * @param change null if the run failed as a whole, or is the first
 * @param folder the run's folder in the history; null if it has none
 */
public record Outcome(
        String audit,
        String replica,
        Status status,
        int tables,
        Counts counts,
        int schema,
        List<String> errors,
        AuditTrend.@Nullable Change change,
        @Nullable Path folder) {

    public static Outcome of(
            AuditTask task, List<TableResult> tables, AuditTrend.@Nullable Change change, @Nullable Path folder) {
        return new Outcome(
                task.audit(),
                task.replica(),
                tables.stream().map(TableResult::status).reduce(Status.MATCH, Status::worse),
                tables.size(),
                tables.stream().map(TableResult::counts).reduce(Counts.ZERO, Counts::plus),
                tables.stream().mapToInt(table -> table.schema().size()).sum(),
                tables.stream().flatMap(table -> table.namedError().stream()).toList(),
                change,
                folder);
    }

    public static Outcome failed(AuditTask task, PgcmpException error, @Nullable Path folder) {
        return of(task, List.of(), null, folder).with(error);
    }

    public Outcome with(PgcmpException error) {
        List<String> all =
                Stream.concat(errors.stream(), Stream.of(error.describe())).toList();
        return new Outcome(audit, replica, Status.ERROR, tables, counts, schema, all, change, folder);
    }

    /** As in {@code shop/berlin}. */
    public String name() {
        return audit + "/" + replica;
    }

    public static Status worst(List<Outcome> outcomes) {
        return outcomes.stream().map(Outcome::status).reduce(Status.MATCH, Status::worse);
    }
}
