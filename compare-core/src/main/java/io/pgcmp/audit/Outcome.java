package io.pgcmp.audit;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Status;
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
 * @param narrowed whether a filter or an exclusion left something out
 * @param coverage null unless the audit has {@code max-time} or {@code max-age}
 */
public record Outcome(
        String audit,
        String replica,
        Status status,
        int tables,
        Counts counts,
        int schema,
        List<String> errors,
        @Nullable Change change,
        @Nullable Path folder,
        boolean narrowed,
        @Nullable Coverage coverage) {

    /**
     * How the differences compare with those of the run before.
     *
     * @param added the differences that are new
     * @param unchecked earlier differences that this run could neither confirm nor rule out
     * @param deselected earlier differences in what the audit no longer selects
     */
    public record Change(
            @JsonProperty("new") long added, long persisting, long gone, long unchecked, long deselected) {}

    public Outcome with(PgcmpException error) {
        List<String> all =
                Stream.concat(errors.stream(), Stream.of(error.describe())).toList();
        return new Outcome(
                audit, replica, Status.ERROR, tables, counts, schema, all, change, folder, narrowed, coverage);
    }

    /** As in {@code shop/berlin}. */
    public String name() {
        return audit + "/" + replica;
    }

    public static Status worst(List<Outcome> outcomes) {
        return outcomes.stream().map(Outcome::status).reduce(Status.MATCH, Status::worse);
    }
}
