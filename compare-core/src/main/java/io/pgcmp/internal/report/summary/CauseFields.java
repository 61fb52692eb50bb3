package io.pgcmp.internal.report.summary;

import io.pgcmp.internal.report.CauseLine;
import io.pgcmp.model.Cause;
import io.pgcmp.model.CauseSum;
import io.pgcmp.model.Result;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link CauseSum} as the summary holds it. */
record CauseFields(
        @Nullable Cause cause,
        long rows,
        int side,
        boolean replicated,

        @Nullable Long transaction,
        @Nullable String firstCommit,
        @Nullable String lastCommit,
        Map<String, Long> tables,
        String detail) {

    static List<CauseFields> of(Result result) {
        return result.causes().get().stream().map(CauseFields::of).toList();
    }

    private static CauseFields of(CauseSum sum) {
        return new CauseFields(
                sum.cause(),
                sum.rows(),
                sum.side() == Side.ONE ? 1 : 2,
                sum.replicated(),
                sum.transaction(),
                Objects.toString(sum.firstCommit(), null),
                Objects.toString(sum.lastCommit(), null),
                sum.tables(),
                CauseLine.of(sum));
    }
}
