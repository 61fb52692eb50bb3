package io.pgcmp.internal.report.html;

import io.pgcmp.internal.report.html.DifferenceExcerpt.ValueExcerpt;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows of one table's differences: some rows and keys, evenly spaced, and how often each column
 * differs in all of them. It gathers these while the diff file is written from it, which saves a pass.
 */
final class DifferenceSample implements Iterable<Difference> {
    /** Selects so many of a known number of items, evenly spaced, starting with the first. */
    private static final class Spacing {
        private final long wanted;
        private final long total;
        private long credit;

        Spacing(long wanted, long total) {
            this.wanted = wanted;
            this.total = total;
        }

        boolean selectsNext() {
            boolean selects = credit >= 0;
            credit += selects ? wanted - total : wanted;
            return selects;
        }
    }

    record SampleFields(List<ColumnCount> columns, List<@Nullable String> keys, List<DifferenceExcerpt> rows) {}

    record ColumnCount(String name, long count) {}

    private final TableResult table;
    private final boolean keysOnly;

    /** One for each kind, so that a rare kind is shown beside a common one. */
    private final List<Spacing> rowSpacings = new ArrayList<>();

    private final Spacing keySpacing;
    private final List<DifferenceExcerpt> rows = new ArrayList<>();
    private final List<@Nullable String> keys = new ArrayList<>();
    private final Map<String, long[]> columns = new HashMap<>();
    private long seen;
    private boolean complete;

    DifferenceSample(TableResult table, boolean keysOnly, int maxRows, int maxKeys) {
        this.table = table;
        this.keysOnly = keysOnly;
        Counts counts = table.counts();
        long[] kinds = {counts.changed(), counts.missing(), counts.extra(), counts.unsettled()};
        long all = counts.confirmed() + counts.unsettled();
        long present = LongStream.of(kinds).filter(count -> count > 0).count();
        for (long count : kinds) {
            rowSpacings.add(new Spacing(all <= maxRows ? count : Math.max(1, maxRows / present), count));
        }
        keySpacing = new Spacing(maxKeys, counts.confirmed());
    }

    @Override
    public Iterator<Difference> iterator() {
        Iterator<Difference> differences = table.differences().iterator();
        return new Iterator<>() {
            private long position;

            @Override
            public boolean hasNext() {
                complete |= !differences.hasNext();
                return differences.hasNext();
            }

            @Override
            public Difference next() {
                Difference difference = differences.next();
                if (position++ == seen) {
                    see(difference);
                }
                return difference;
            }
        };
    }

    private void see(Difference difference) {
        seen++;
        int kind = !difference.settled()
                ? 3
                : switch (difference.kind()) {
                    case CHANGED -> 0;
                    case MISSING -> 1;
                    case EXTRA -> 2;
                };
        if (rowSpacings.get(kind).selectsNext()) {
            rows.add(DifferenceExcerpt.of(table.layout(), difference, keysOnly));
        }
        if (difference.settled()) {
            for (String column : difference.columns()) {
                columns.computeIfAbsent(column, name -> new long[1])[0]++;
            }
            if (!table.layout().keyless() && keySpacing.selectsNext()) {
                ValueExcerpt key = ValueExcerpt.of(TextTuple.of(difference.key()), 0, 0);
                keys.add(key == null ? null : key.text());
            }
        }
    }

    SampleFields fields() {
        if (!complete) {
            iterator().forEachRemaining(difference -> {});
        }
        List<ColumnCount> counts = new ArrayList<>();
        columns.forEach((name, count) -> counts.add(new ColumnCount(name, count[0])));
        return new SampleFields(counts, keys, rows);
    }
}
