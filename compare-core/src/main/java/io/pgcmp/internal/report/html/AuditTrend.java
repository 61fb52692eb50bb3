package io.pgcmp.internal.report.html;

import io.pgcmp.audit.Outcome.Change;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Status;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows of an audit and its earlier runs.
 *
 * @param name as in {@code shop/berlin}; empty outside an audit
 * @param past the runs before this one, oldest first
 * @param change null if there is no earlier run to hold this one against
 * @param marks empty in that case
 */
public record AuditTrend(
        String name, List<EarlierRun> past, @Nullable Change change, ChangeMarks marks) {
    public static final AuditTrend NONE = new AuditTrend("", List.of());

    /**
     * One earlier run.
     *
     * @param page null if it has none, or is about to be pruned
     */
    public record EarlierRun(
            Instant started,
            Status status,
            Counts counts,
            @Nullable Path page) {}

    /** For a run that is held against no earlier one. */
    public AuditTrend(String name, List<EarlierRun> past) {
        this(name, past, null, new ChangeMarks());
    }
}
