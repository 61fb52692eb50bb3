package io.pgcmp.model;

import java.util.List;

/**
 * What a comparison found. The differences lie in a temporary file that {@link #close} removes.
 *
 * @param tables in order of name
 * @param notes remarks on the two servers and the run, which change no verdict
 * @param storage closes what holds the differences
 */
public record Result(Run run, List<TableResult> tables, List<String> notes, Runnable storage) implements AutoCloseable {
    /** The worst status of any table. */
    public Status status() {
        return tables.stream().map(TableResult::status).reduce(Status.MATCH, Status::worse);
    }

    public Counts counts() {
        return tables.stream().map(TableResult::counts).reduce(Counts.ZERO, Counts::plus);
    }

    @Override
    public void close() {
        storage.run();
    }
}
