package io.pgcmp.internal.io;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.TableResult;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The differences of one table, counted as they are added. Adding is thread-safe. */
public final class DifferenceSpool implements Iterable<Difference> {
    /** Up to so many differences of a table are reported in key order. */
    private static final int MAX_SORTED = 100_000;

    private static final long SETTLED = 1;
    private static final long HAS_EVIDENCE = 2;

    private static final SpoolCodec<Difference> CODEC = new SpoolCodec<>() {
        @Override
        public void write(Difference item, SpoolCodec.Bytes out) {
            // Without a key, the row is its own key.
            boolean keyIsRow = item.key().equals(item.row1() != null ? item.row1() : item.row2());
            List<@Nullable String> key = keyIsRow ? null : item.key();
            out.putTexts(key).putTexts(item.row1()).putTexts(item.row2());
            Evidence evidence = item.evidence();
            out.putTexts(item.columns())
                    .putLong((item.settled() ? SETTLED : 0) | (evidence == null ? 0 : HAS_EVIDENCE));
            if (evidence != null) {
                EvidenceCodec.write(evidence, out);
            }
        }

        @Override
        public Difference read(ByteBuffer in) {
            List<@Nullable String> key = SpoolCodec.getTexts(in);
            List<@Nullable String> row1 = SpoolCodec.getTexts(in);
            List<@Nullable String> row2 = SpoolCodec.getTexts(in);
            key = key != null ? key : requireNonNull(row1 != null ? row1 : row2);
            List<String> columns = new ArrayList<>();
            for (String column : requireNonNull(SpoolCodec.getTexts(in))) {
                columns.add(requireNonNull(column));
            }
            long flags = in.getLong();
            Evidence evidence = (flags & HAS_EVIDENCE) == 0 ? null : EvidenceCodec.read(in);
            return new Difference(key, row1, row2, columns, (flags & SETTLED) != 0, evidence);
        }
    };

    private final Spool<Difference> spool;
    private Counts counts = Counts.ZERO;

    public DifferenceSpool(TempFile tempFile) {
        spool = new Spool<>(tempFile, CODEC);
    }

    public synchronized void add(Difference difference) {
        spool.add(difference);
        counts = counts.plus(difference);
    }

    /** The counts of differences; the row counts are zero. */
    public synchronized Counts counts() {
        return counts;
    }

    public boolean isEmpty() {
        return spool.size() == 0;
    }

    @Override
    public Iterator<Difference> iterator() {
        return spool.iterator();
    }

    /** The parts of each table, in order of name. */
    public static Map<String, List<TableResult>> byTable(Collection<TableResult> parts) {
        return parts.stream().collect(Collectors.groupingBy(TableResult::table, TreeMap::new, Collectors.toList()));
    }

    /** One result for each table, in order of name, with its differences in order. */
    public static List<TableResult> joinTables(Collection<TableResult> parts, TempFile tempFile) {
        return joinTables(parts).stream().map(table -> sorted(table, tempFile)).toList();
    }

    /** The same with the differences as they were found, in which those under one key still follow each other. */
    public static List<TableResult> joinTables(Collection<TableResult> parts) {
        return byTable(parts).values().stream().map(DifferenceSpool::join).toList();
    }

    private static TableResult sorted(TableResult table, TempFile tempFile) {
        long size = table.counts().listed();
        return size <= 1 || size > MAX_SORTED
                ? table
                : table.with(Spool.sorted(
                        table.differences(), difference -> new KeyOrder(table.layout(), difference), tempFile, CODEC));
    }

    /** Joins the results for the parts of one table, such as its slices or shards. */
    private static TableResult join(List<TableResult> parts) {

        TableResult first =
                parts.stream().filter(part -> part.method() != null).findFirst().orElse(parts.get(0));
        Counts counts = parts.stream().map(TableResult::counts).reduce(Counts.ZERO, Counts::plus);

        return new TableResult(
                        first.table(),
                        first.layout(),
                        first.method(),
                        counts,
                        parts.stream().map(TableResult::elapsed).reduce(Duration.ZERO, Duration::plus),
                        distinct(parts, TableResult::findings),
                        distinct(parts, TableResult::typedNotes),
                        parts.stream()
                                .map(TableResult::error)
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElse(null),
                        () -> concat(parts))
                .withCoverage(parts.stream()
                        .flatMap(part -> Stream.ofNullable(part.coverage()))
                        .reduce(Coverage::plus)
                        .orElse(null));
    }

    private static <T> List<T> distinct(List<TableResult> parts, Function<TableResult, List<T>> items) {
        return parts.stream().map(items).flatMap(List::stream).distinct().toList();
    }

    /** Ends the writing and frees its buffer. */
    public Iterable<Difference> finish() {
        spool.flush();
        return spool;
    }

    /** Not {@code flatMap}, whose iterator holds a whole part in memory. */
    private static Iterator<Difference> concat(List<TableResult> parts) {
        Iterator<TableResult> rest = parts.iterator();
        return new Iterator<>() {
            private Iterator<Difference> part = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!part.hasNext() && rest.hasNext()) {
                    part = rest.next().differences().iterator();
                }
                return part.hasNext();
            }

            @Override
            public Difference next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return part.next();
            }
        };
    }
}
