package io.pgcmp.report;

import io.pgcmp.model.Counts;
import io.pgcmp.model.Status;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows of an audit's earlier runs.
 *
 * @param past the runs before this one, oldest first
 * @param change null if there is no earlier run to hold this one against
 */
public record History(List<Point> past, @Nullable Change change) {
    public static final History NONE = new History(List.of(), null);

    /** One earlier run. */
    public record Point(Instant started, Status status, Counts counts) {}

    /** How many differences are new since the previous run, how many persist from it, and how many are gone. */
    public record Change(long added, long persisting, long gone) {}
}
