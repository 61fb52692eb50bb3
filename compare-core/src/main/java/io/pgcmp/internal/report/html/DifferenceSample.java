package io.pgcmp.internal.report.html;

import io.pgcmp.internal.report.diff.ChangesFile.ChangeState;
import io.pgcmp.internal.report.html.DifferenceExcerpt.KeptValues;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows of one table's differences: rows that are evenly spaced, examples of every column that differs
 * and of every other trait that a row can have, and counts over all of them. It gathers these while the diff file is
 * written from it, which saves a pass.
 */
final class DifferenceSample implements Iterable<Difference> {
    /** Of each row that is kept, at most this much counts: longer values cost no more to show. */
    private static final int MAX_BYTES_OF_A_VALUE = 2_000;

    /**
     * One table's share of the page.
     *
     * @param rows how many are evenly spaced
     * @param bytes of the differing values in those rows, since each pair of them is aligned
     */
    record SampleLimits(int rows, int bytes, int keyGroups) {
        int examplesOfATrait() {
            return Math.max(1, rows / 25);
        }
    }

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

    record SampleFields(
            List<ColumnCount> columns, KeySpread.@Nullable SpreadFields keys, List<DifferenceExcerpt> rows) {}

    record ColumnCount(String name, long count) {}

    private final TableResult table;
    private final boolean keysOnly;
    private final ChangeMarks marks;
    private final SampleLimits limits;
    private final long size;

    /** One for each kind, so that a rare kind is shown beside a common one. */
    private final List<Spacing> rowSpacings = new ArrayList<>();

    private final List<DifferenceExcerpt> rows = new ArrayList<>();
    private final KeySpread keys;

    /** How many confirmed rows have each trait. A column's trait is its name. */
    private final Map<Object, long[]> traits = new HashMap<>();

    private long seen;
    private long bytes;
    private boolean complete;

    DifferenceSample(TableResult table, boolean keysOnly, ChangeMarks marks, SampleLimits limits) {
        this.table = table;
        this.keysOnly = keysOnly;
        this.marks = marks;
        this.limits = limits;
        Counts counts = table.counts();
        long[] kinds = {counts.changed(), counts.missing(), counts.extra(), counts.unsettled()};
        size = counts.listed();
        long present = LongStream.of(kinds).filter(count -> count > 0).count();
        for (long count : kinds) {
            rowSpacings.add(new Spacing(size <= limits.rows ? count : Math.max(1, limits.rows / present), count));
        }
        keys = new KeySpread(table.layout(), limits.keyGroups);
    }

    /** The same table. Whatever reads its differences through takes this sample on the way. */
    TableResult sampling() {
        return table.with(this);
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
                    seen++;
                }
                return difference;
            }
        };
    }

    private void see(Difference difference) {
        int kind = !difference.settled()
                ? 3
                : switch (difference.kind()) {
                    case CHANGED -> 0;
                    case MISSING -> 1;
                    case EXTRA -> 2;
                };
        // Long values thin the rows out, and still evenly.
        boolean spaced = rowSpacings.get(kind).selectsNext() && bytes <= limits.bytes * (seen + 1.0) / size;
        boolean example = isExample(kind);
        ChangeState change = null;
        if (difference.settled()) {
            for (String column : difference.columns()) {
                example |= isExample(column);
            }
            change = marks.of(table.table(), seen);
            example |= change != null && isExample(change);
            example |= isExample(Optional.ofNullable(difference.cause()));
            keys.add(TextTuple.of(difference.key()));
        }
        if (spaced || example) {
            // There may be an example for each of 1,600 columns.
            KeptValues kept = spaced || rows.size() < 2 * limits.rows ? KeptValues.ALL : KeptValues.DIFFERING;
            rows.add(DifferenceExcerpt.of(table.layout(), difference, change, keysOnly ? KeptValues.NONE : kept));
            bytes += keysOnly ? 0 : differingBytes(difference);
        }
    }

    /** Counts a row that has this trait, and tells whether it is among the first to have it. */
    private boolean isExample(Object trait) {
        return ++traits.computeIfAbsent(trait, unseen -> new long[1])[0] <= limits.examplesOfATrait();
    }

    private long differingBytes(Difference difference) {
        if (difference.row1() == null) {
            return 0;
        }
        TextTuple row = TextTuple.of(difference.row1());
        return difference.columns().stream()
                .mapToLong(name -> row.length(table.layout().columns().indexOf(name)))
                .map(length -> Math.min(length, MAX_BYTES_OF_A_VALUE))
                .sum();
    }

    SampleFields fields() {
        if (!complete) {
            iterator().forEachRemaining(difference -> {});
        }
        List<ColumnCount> counts = new ArrayList<>();
        traits.forEach((trait, count) -> {
            if (trait instanceof String column) {
                counts.add(new ColumnCount(column, count[0]));
            }
        });
        return new SampleFields(counts, keys.fields(table.keyBounds()), rows);
    }
}
