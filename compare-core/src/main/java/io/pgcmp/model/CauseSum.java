package io.pgcmp.model;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The confirmed differences that have one cause.
 *
 * @param cause null for those whose cause the servers do not show
 * @param side whose transactions are summed up: side 2's for rows that were written there or that only it has, else
 *     side 1's
 * @param replicated whether they are rows that only side 2 has, and that got there by replication
 * @param transaction the ID of the one transaction that wrote all the rows on that side; null if there are several, or
 *     one is not known
 * @param firstCommit the earliest commit time; null, like the latest, unless that of every row is known
 * @param tables how many of the rows each table has
 */
public record CauseSum(
        @Nullable Cause cause,
        Side side,
        boolean replicated,
        long rows,
        @Nullable Long transaction,
        @Nullable Instant firstCommit,
        @Nullable Instant lastCommit,
        Map<String, Long> tables) {

    private record Group(@Nullable Cause cause, Side side, boolean replicated) {}

    /** A sum while it is being added to. */
    private static final class Total {
        final Map<String, Long> tables = new LinkedHashMap<>();
        long rows;

        @Nullable
        Long transaction;

        @Nullable
        Instant first;

        @Nullable
        Instant last;

        void add(String table, @Nullable Transaction writer) {
            Instant committed = writer == null ? null : writer.committed();
            if (rows++ == 0) {
                transaction = writer == null ? null : writer.id();
                first = committed;
                last = committed;
            }
            if (writer == null || transaction == null || transaction != writer.id()) {
                transaction = null;
            }
            if (committed == null || first == null || last == null) {
                first = null;
                last = null;
            } else {
                first = committed.isBefore(first) ? committed : first;
                last = committed.isAfter(last) ? committed : last;
            }
            tables.merge(table, 1L, Long::sum);
        }
    }

    static List<CauseSum> of(List<TableResult> tables) {
        Map<Group, Total> totals = new HashMap<>();
        for (TableResult table : tables) {
            if (table.counts().confirmed() > 0) {
                add(table, totals);
            }
        }
        return totals.entrySet().stream()
                .map(each -> sum(each.getKey(), each.getValue()))
                .sorted(Comparator.comparing((CauseSum sum) -> sum.cause == null)
                        .thenComparing(CauseSum::side)
                        .thenComparing(sum -> !sum.replicated))
                .toList();
    }

    private static void add(TableResult table, Map<Group, Total> totals) {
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
        }
    }

    private static CauseSum sum(Group group, Total total) {
        Map<String, Long> tables = Collections.unmodifiableMap(total.tables);
        return new CauseSum(
                group.cause,
                group.side,
                group.replicated,
                total.rows,
                total.transaction,
                total.first,
                total.last,
                tables);
    }
}
