package io.pgcmp.internal.report.summary;

import io.pgcmp.internal.report.CauseLine;
import io.pgcmp.model.Cause;
import io.pgcmp.model.CauseSum;
import io.pgcmp.model.Side;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link CauseSum} as the summary holds it. */
record CauseFields(
        @Nullable Cause cause,
        long rows,
        int side,
        boolean replicated,

        @Nullable Long transaction,
        @Nullable Instant firstCommit,
        @Nullable Instant lastCommit,
        Map<String, Long> tables,
        String detail) {

    static CauseFields of(CauseSum sum) {
        return new CauseFields(
                sum.cause(),
                sum.rows(),
                sum.side() == Side.ONE ? 1 : 2,
                sum.replicated(),
                sum.transaction(),
                sum.firstCommit(),
                sum.lastCommit(),
                sum.tables(),
                CauseLine.of(sum));
    }
}
