package io.pgcmp.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a comparison found. The differences lie in a temporary file that {@link #close} removes.
 *
 * @param tables in order of name
 * @param catalogFindings the findings that belong to no table, such as those about sequences
 * @param typedNotes remarks on the two servers and the run
 * @param storage closes what holds the differences
 * @param signOff null unless the command was {@code cutover}
 * @param watchStatus null unless the command is {@code watch}
 */
public record Result(
        Run run,
        List<TableResult> tables,
        List<Finding> catalogFindings,
        List<Note> typedNotes,
        Runnable storage,
        @Nullable SignOff signOff,
        @Nullable WatchStatus watchStatus)
        implements AutoCloseable {

    public Result(
            Run run, List<TableResult> tables, List<Finding> catalogFindings, List<Note> typedNotes, Runnable storage) {
        this(run, tables, catalogFindings, typedNotes, storage, null, null);
    }

    /** The worst status of any table or finding. */
    public Status status() {
        return Stream.concat(
                        tables.stream().map(TableResult::status),
                        catalogFindings.stream().map(Finding::status))
                .reduce(Status.MATCH, Status::worse);
    }

    public Counts counts() {
        return tables.stream().map(TableResult::counts).reduce(Counts.ZERO, Counts::plus);
    }

    /** That of all tables together. Empty unless the run had {@code --max-time} or {@code --max-age}. */
    public Optional<Coverage> coverage() {
        return tables.stream()
                .flatMap(table -> Stream.ofNullable(table.coverage()))
                .reduce(Coverage::plus);
    }

    /** The confirmed differences by cause, known ones first, but for tables where none was looked for. Reads them all. */
    public List<CauseSum> causes() {
        return new CauseSums(tables).sums();
    }

    /** All findings: those of each table, then the others. */
    public List<Finding> findings() {
        return Stream.concat(tables.stream().flatMap(table -> table.findings().stream()), catalogFindings.stream())
                .toList();
    }

    /** The text of each note on the servers and the run. */
    public List<String> notes() {
        return typedNotes.stream().map(Note::text).toList();
    }

    /** The same facts about the run, over other results for the tables. */
    public Result withTables(List<TableResult> others) {
        return new Result(run, others, catalogFindings, typedNotes, storage, signOff, watchStatus);
    }

    @Override
    public void close() {
        storage.run();
    }
}
