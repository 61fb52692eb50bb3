package io.pgcmp.model;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What was found in one table, or in a part of it.
 *
 * @param table the name on side 1, as {@link TableName#toString} gives it
 * @param findings what differs besides the rows, such as a column that side 2 lacks
 * @param error why the table could not be compared, as {@link PgcmpException#describe} gives it
 * @param differences confirmed and unsettled rows; can be read many times until the {@link Result} is closed
 * @param coverage null unless the run had {@code --max-time} or {@code --max-age}
 * @param keyBounds for each of the key's columns, its range on side 1 among the rows that agree with the first
 *     confirmed difference in the columns before it. Read only where several rows differ and an index has it; files lack it
 */
public record TableResult(
        String table,
        Layout layout,
        @Nullable Method method,
        Counts counts,
        Duration elapsed,
        List<Finding> findings,
        List<Note> typedNotes,
        @Nullable String error,
        Iterable<Difference> differences,
        @Nullable Coverage coverage,
        List<KeyBounds> keyBounds) {

    public TableResult(
            String table,
            Layout layout,
            @Nullable Method method,
            Counts counts,
            Duration elapsed,
            List<Finding> findings,
            List<Note> typedNotes,
            @Nullable String error,
            Iterable<Difference> differences) {
        this(table, layout, method, counts, elapsed, findings, typedNotes, error, differences, null, List.of());
    }

    /** A table that could not be compared. */
    public static TableResult failed(String table, PgcmpException error) {
        return unread(table, List.of(), error.describe());
    }

    /** A table whose rows were not compared, because of what the catalogs show. */
    public static TableResult of(String table, List<Finding> findings) {
        return unread(table, findings, null);
    }

    private static TableResult unread(String table, List<Finding> findings, @Nullable String error) {
        return new TableResult(
                table, Layout.NONE, null, Counts.ZERO, Duration.ZERO, findings, List.of(), error, List.of());
    }

    /** A table that exists on one side only. */
    public static TableResult absent(String table, Side from) {
        String remedy = from == Side.TWO ? "Create it on side 2, as pg_dump --schema-only shows it on side 1." : null;
        String detail = "the table does not exist on " + from;
        return of(table, List.of(Finding.blocker(Finding.ObjectKind.TABLE, table, detail, remedy)));
    }

    /** The schema differences: the detail of each finding that is a blocker. */
    public List<String> schema() {
        return findings.stream()
                .filter(finding -> finding.severity() == Finding.Severity.BLOCKER)
                .map(Finding::detail)
                .toList();
    }

    /** The text of each note. */
    public List<String> notes() {
        return typedNotes.stream().map(Note::text).toList();
    }

    public TableResult withFindings(List<Finding> others) {
        return new TableResult(
                table, layout, method, counts, elapsed, others, typedNotes, error, differences, coverage, keyBounds);
    }

    public TableResult named(String name) {
        return new TableResult(
                name, layout, method, counts, elapsed, findings, typedNotes, error, differences, coverage, keyBounds);
    }

    public TableResult withCoverage(@Nullable Coverage other) {
        return new TableResult(
                table, layout, method, counts, elapsed, findings, typedNotes, error, differences, other, keyBounds);
    }

    public TableResult withKeyBounds(List<KeyBounds> bounds) {
        return new TableResult(
                table, layout, method, counts, elapsed, findings, typedNotes, error, differences, coverage, bounds);
    }

    /** The error, in words that name the table. */
    public Optional<String> namedError() {
        String quoted = "\"" + table + "\"";
        return Optional.ofNullable(error).map(text -> text.contains(quoted) ? text : "table " + quoted + ": " + text);
    }

    /** The same facts over other differences. */
    public TableResult with(Iterable<Difference> others) {
        return new TableResult(
                table, layout, method, counts, elapsed, findings, typedNotes, error, others, coverage, keyBounds);
    }

    public Status status() {
        if (error != null) {
            return Status.ERROR;
        }
        boolean open = counts.unsettled() > 0 || (coverage != null && !coverage.isComplete());
        Status rows = counts.confirmed() > 0 ? Status.DIFFERENT : open ? Status.INCONCLUSIVE : Status.MATCH;
        return findings.stream().map(Finding::status).reduce(rows, Status::worse);
    }
}
