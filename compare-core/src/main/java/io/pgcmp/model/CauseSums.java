package io.pgcmp.model;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums a result's differences by cause. It reads them once, when first asked. Thread-safe. */
final class CauseSums implements Supplier<List<CauseSum>> {
    private static final int MAX_TOLD_APART = 3;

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

        CauseSum sum(Group group) {
            return new CauseSum(
                    group.cause,
                    group.side,
                    group.replicated,
                    rows,
                    transaction,
                    first,
                    last,
                    Collections.unmodifiableMap(tables));
        }
    }

    private final List<TableResult> tables;
    private @Nullable List<CauseSum> sums;

    CauseSums(List<TableResult> tables) {
        this.tables = tables;
    }

    @Override
    public synchronized List<CauseSum> get() {
        if (sums == null) {
            sums = read();
        }
        return sums;
    }

    private List<CauseSum> read() {
        Map<Group, Total> totals = new HashMap<>();
        Map<Long, Total> notApplied = new TreeMap<>();
        for (TableResult table : tables) {
            if (table.counts().confirmed() > 0) {
                add(table, totals, notApplied);
            }
        }
        return totals.entrySet().stream()
                .flatMap(each -> (each.getKey().cause == Cause.NOT_APPLIED && notApplied.size() <= MAX_TOLD_APART
                                ? notApplied.values().stream()
                                : Stream.of(each.getValue()))
                        .map(total -> total.sum(each.getKey())))
                .sorted(Comparator.comparing((CauseSum sum) -> sum.cause() == null)
                        .thenComparing(CauseSum::side)
                        .thenComparing(sum -> !sum.replicated()))
                .toList();
    }

    private static void add(TableResult table, Map<Group, Total> totals, Map<Long, Total> notApplied) {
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
