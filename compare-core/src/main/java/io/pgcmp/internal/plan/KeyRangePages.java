package io.pgcmp.internal.plan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import java.util.List;

/** Gives each range of keys a share of one side's heap. Any shares are right, and those that hold its rows are the cheapest. */
public final class KeyRangePages {
    private static final int MAX_SHARES = 3;

    /** The median, since an update may have taken some of the rows elsewhere. */
    private static final String FIRST_PAGE = """
            SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY (ctid::text::point)[0]::int8) AS page
            FROM (SELECT ctid%s WHERE %s ORDER BY %s LIMIT 15) first""";

    private KeyRangePages() {}

    /** The page at which each share starts, rising from 0. No share is more than a few times the average. */
    public static long[] first(Session session, TablePlan plan, List<KeyRange> ranges, boolean heapFollowsKey) {
        int count = ranges.size();
        long pages = plan.tables().get(session.side()).size().pages();
        List<List<ResultRow>> found =
                heapFollowsKey && count > 1 && plan.tables().both(Table::physical)
                        ? session.script(ranges.stream()
                                .skip(1)
                                .map(range -> FIRST_PAGE.formatted(
                                        plan.from(session.side()),
                                        new KeyRange(range.after(), List.of()).condition(plan, session.side()),
                                        KeyRange.columns(plan, plan.key().size())))
                                .collect(joining("; ")))
                        : List.of();
        long most = MAX_SHARES * (1 + pages / count);
        long[] first = new long[count];
        for (int i = 1; i < count; i++) {
            long wanted = found.isEmpty()
                    ? pages * i / count
                    : found.get(i - 1).get(0).numberOr("page", pages);
            long lowest = Math.max(first[i - 1], pages - most * (count - i));
            first[i] = Math.max(lowest, Math.min(wanted, first[i - 1] + most));
        }
        return first;
    }
}
