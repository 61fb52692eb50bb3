package io.pgcmp.internal.report.html;

import io.pgcmp.audit.Outcome.Change;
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
public record AuditTrend(List<EarlierRun> past, @Nullable Change change) {
    public static final AuditTrend NONE = new AuditTrend(List.of(), null);

    /** One earlier run. */
    public record EarlierRun(Instant started, Status status, Counts counts) {}
}
