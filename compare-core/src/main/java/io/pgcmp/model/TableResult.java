package io.pgcmp.model;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What was found in one table, or in a part of it.
 *
 * @param table the name on side 1, as {@link TableName#toString} gives it
 * @param schema schema differences, each a phrase
 * @param notes remarks that change no verdict
 * @param error why the table could not be compared, as {@link PgcmpException#describe} gives it
 * @param differences confirmed and unsettled rows; can be read many times until the {@link Result} is closed
 */
public record TableResult(
        String table,
        Layout layout,
        @Nullable Method method,
        Counts counts,
        Duration elapsed,
        List<String> schema,
        List<String> notes,
        @Nullable String error,
        Iterable<Difference> differences) {

    /** A table that could not be compared. */
    public static TableResult failed(String table, PgcmpException error) {
        return new TableResult(
                table,
                Layout.NONE,
                null,
                Counts.ZERO,
                Duration.ZERO,
                List.of(),
                List.of(),
                error.describe(),
                List.of());
    }

    /** A table that exists on one side only. */
    public static TableResult absent(String table, Side from) {
        List<String> schema = List.of("the table does not exist on " + from);
        return new TableResult(
                table, Layout.NONE, null, Counts.ZERO, Duration.ZERO, schema, List.of(), null, List.of());
    }

    public TableResult named(String name) {
        return new TableResult(name, layout, method, counts, elapsed, schema, notes, error, differences);
    }

    /** The error, in words that name the table. */
    public Optional<String> namedError() {
        String quoted = "\"" + table + "\"";
        return Optional.ofNullable(error).map(text -> text.contains(quoted) ? text : "table " + quoted + ": " + text);
    }

    /** The same facts over other differences. */
    public TableResult with(Iterable<Difference> others) {
        return new TableResult(table, layout, method, counts, elapsed, schema, notes, error, others);
    }

    public Status status() {
        if (error != null) {
            return Status.ERROR;
        }
        if (counts.confirmed() > 0 || !schema.isEmpty()) {
            return Status.DIFFERENT;
        }
        return counts.unsettled() > 0 ? Status.INCONCLUSIVE : Status.MATCH;
    }
}
