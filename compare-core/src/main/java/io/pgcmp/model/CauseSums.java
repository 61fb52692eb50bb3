package io.pgcmp.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sums the differences of some tables by cause. */
final class CauseSums {
    private static final int MAX_TOLD_APART = 3;

    private record Group(@Nullable Cause cause, Side side, boolean replicated) {}

    /** A sum while it is being added to. */
    private static final class Total {
        final Map<String, Long> tables = new LinkedHashMap<>();
        final LongSummaryStatistics ids = new LongSummaryStatistics();
        long rows;
        long datedRows;
        Instant first = Instant.MAX;
        Instant last = Instant.MIN;

        void add(String table, @Nullable Transaction writer) {
            rows++;
            tables.merge(table, 1L, Long::sum);
            if (writer == null) {
                return;
            }
            ids.accept(writer.id());
            Instant committed = writer.committed();
            if (committed != null) {
                datedRows++;
                first = committed.isBefore(first) ? committed : first;
                last = committed.isAfter(last) ? committed : last;
            }
        }

        CauseSum sum(Group group) {
            return new CauseSum(
                    group.cause,
                    group.side,
                    group.replicated,
                    rows,
                    ids.getCount() == rows && ids.getMin() == ids.getMax() ? ids.getMin() : null,
                    datedRows == rows ? first : null,
                    datedRows == rows ? last : null,
                    Collections.unmodifiableMap(tables));
        }
    }

    private final Map<Group, Total> totals = new HashMap<>();

    /** By transaction. It stops growing once there are too many to tell apart. */
    private final Map<Long, Total> notApplied = new TreeMap<>();

    CauseSums(List<TableResult> tables) {
        tables.stream().filter(table -> table.counts().confirmed() > 0).forEach(this::add);
    }

    List<CauseSum> sums() {
        List<CauseSum> sums = new ArrayList<>();
        totals.forEach((group, total) -> {
            boolean toldApart = group.cause == Cause.NOT_APPLIED && notApplied.size() <= MAX_TOLD_APART;
            (toldApart ? notApplied.values() : List.of(total)).forEach(each -> sums.add(each.sum(group)));
        });
        sums.sort(Comparator.comparing((CauseSum sum) -> sum.cause() == null)
                .thenComparing(CauseSum::side)
                .thenComparing(sum -> !sum.replicated()));
        return sums;
    }

    private void add(TableResult table) {
        boolean first = true;
        for (Difference difference : table.differences()) {
            if (!difference.settled()) {
                continue;
            }
            if (first && difference.evidence() == null) {
                return;
            }
            first = false;
            Cause cause = difference.cause();
            Side side = cause == Cause.WRITTEN_ON_SIDE2 || difference.row1() == null ? Side.TWO : Side.ONE;
            Transaction writer = difference.transaction(side);
            boolean replicated = side == Side.TWO && writer != null && Boolean.FALSE.equals(writer.local());
            totals.computeIfAbsent(new Group(cause, side, replicated), group -> new Total())
                    .add(table.table(), writer);
            if (cause == Cause.NOT_APPLIED && notApplied.size() <= MAX_TOLD_APART) {
                notApplied
                        .computeIfAbsent(writer == null ? 0 : writer.id(), id -> new Total())
                        .add(table.table(), writer);
            }
        }
    }
}
