package io.pgcmp.compare;

import io.pgcmp.catalog.Table;
import io.pgcmp.connect.Fields;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import io.pgcmp.model.TableName;
import io.pgcmp.plan.ColumnPlan;
import io.pgcmp.plan.TablePlan;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;

/**
 * The digest method. The servers sum row hashes in coarse buckets; the rows of the buckets that disagree are summed
 * again in fine ones; and the few rows in the fine buckets that disagree are compared exactly.
 */
final class Digest {
    /** So few bytes are fetched sooner than narrowed down by another pass. */
    private static final long FEW_BYTES = 64 << 10;

    /** Up to so many rows, the second pass also says where each lies, which spares the last step a scan. */
    private static final long MOST_PLACES = 250_000;

    private static final int MOST_PLACED_BUCKETS = 1 << 15;
    private static final int PLACED_ROW_BYTES = 16;

    /** Above this share of differing rows, narrowing down costs more than it saves. */
    private static final double MUCH = 0.04;

    private static final long WORTH_A_TRIAL_BYTES = 128 << 20;

    /** The narrowest column whose values are many and evenly spread, by side 1's statistics. */
    private static final String SPREAD = """
            SELECT attname FROM pg_stats WHERE schemaname = %s AND tablename = %s AND attname = ANY (%s::name[])
              AND (n_distinct < -0.01 OR n_distinct > 20000) AND null_frac + coalesce(most_common_freqs[1], 0) < 0.002
              AND avg_width <= 64 ORDER BY avg_width, n_distinct < 0 DESC, n_distinct LIMIT 1""";

    private final Scan scan;
    private final TablePlan plan;
    private final Passes passes;
    private final DigestSql sql;
    private final Pair<LongAdder> counts = Pair.of(side -> new LongAdder());
    private BitSet differing = new BitSet();
    private double differingShare;

    Digest(Scan scan) {
        this.scan = scan;
        plan = scan.plan();
        passes = new Passes(scan);
        sql = new DigestSql(scan.slice(), spread());
    }

    /** Any part of the key can pick the bucket. Without a key, one good column makes the later passes cheap. */
    private List<ColumnPlan> spread() {
        if (!plan.layout().keyless() || scan.slice().bytes() < SliceComparison.SMALL_BYTES) {
            return plan.key();
        }
        TableName name = plan.tables().side1().name();
        List<Fields> best = scan.crew()
                .leader()
                .side1()
                .query(SPREAD.formatted(
                        Sql.literal(name.schema()),
                        Sql.literal(name.name()),
                        Sql.array(plan.layout().columns())));
        return plan.key().stream()
                .filter(column ->
                        best.isEmpty() || column.name().equals(best.get(0).text("attname")))
                .toList();
    }

    /** The first pass. Returns the counts of rows. */
    Counts sum(boolean showsProgress) {
        Table.Size size = plan.size();
        long bytes = size.heapBytes()
                + (size.bytes() - size.heapBytes()) / scan.slice().pieces();
        if (showsProgress && scan.slice().bytes() > WORTH_A_TRIAL_BYTES && passes.parts(bytes) == 1) {
            timeATrial();
        }
        int coarse = sql.coarseBuckets();
        Pair<Buckets> sums = Pair.of(side -> new Buckets(coarse + DigestSql.SAMPLE_BUCKETS, sql.xor()));
        passes.run(
                bytes,
                (session, part) -> session.copy(sql.coarseSums(session.side(), part), true)
                        .forEachBinary(row -> {
                            row.getInt();
                            counts.get(session.side()).add(row.getLong());
                            for (row.getInt(); row.hasRemaining(); ) {
                                sums.get(session.side()).add(row.getShort(), row.getLong());
                            }
                        }));
        BitSet all = sums.side1().differingFrom(sums.side2());
        int sampled = all.get(coarse, coarse + DigestSql.SAMPLE_BUCKETS).cardinality();
        differing = all.get(0, coarse);
        differing.set(0, sampled > 0);
        if (differing.isEmpty() && counts.side1().sum() != counts.side2().sum()) {
            differing.set(0, coarse);
        }
        double rowsEach = (double) mostRows() / coarse / DigestSql.SAMPLE_BUCKETS;
        differingShare = -Math.log(1 - (double) sampled / DigestSql.SAMPLE_BUCKETS) / rowsEach;
        return Counts.ofRows(counts.side1().sum(), counts.side2().sum());
    }

    private void timeATrial() {
        double share = (double) (16 << 20) / (double) scan.slice().bytes();
        long started = System.nanoTime();
        scan.crew()
                .leader()
                .each(session -> session.script(sql.trial(
                        session.side(),
                        1 + (long) (share * (double) scan.slice().rows()))));
        scan.progress().expect(Duration.ofNanos((long) ((double) (System.nanoTime() - started) * 1.6 / share)));
    }

    boolean isEqual() {
        return differing.isEmpty();
    }

    boolean muchDiffers() {
        return differingShare > MUCH && 2 * differing.cardinality() > sql.coarseBuckets();
    }

    /** The second pass, where it pays. Returns conditions that every differing key meets. */
    Pair<String> narrow() {
        Pair<String> coarse = Pair.of(side -> sql.coarseSieve(side, differing));
        long rows = mostRows() * differing.cardinality() / sql.coarseBuckets();
        if (muchDiffers()
                || rows * plan.size().bytes() / Math.max(1, plan.size().rows()) < FEW_BYTES) {
            return coarse;
        }
        // With a poor spread the buckets are uneven, and the estimate of their rows is worthless.
        boolean placed = rows <= MOST_PLACES && plan.unique() && plan.tables().both(Table::physical);
        long most = placed ? MOST_PLACED_BUCKETS : plan.options().get(Options.MEM) / 16;
        int buckets = (int) Long.highestOneBit(Math.max(1024, Math.min(most, 2 * rows)));
        Pair<Buckets> sums = Pair.of(side -> new Buckets(buckets, false));
        Pair<Queue<ByteBuffer>> places = Pair.of(side -> new ConcurrentLinkedQueue<>());
        passes.run(plan.size().heapBytes(), (session, part) -> {
            Side side = session.side();
            Buckets sum = sums.get(side);
            if (placed) {
                session.copy(sql.fineHashesWithPlaces(side, buckets, coarse.get(side), part), true)
                        .forEachBinary(row -> {
                            row.getInt();
                            for (int at = row.position(); at < row.limit(); at += PLACED_ROW_BYTES) {
                                sum.add(row.getShort(at), row.getLong(at + 2));
                            }
                            places.get(side).add(row);
                        });
            } else {
                session.copy(sql.fineHashes(side, buckets, coarse.get(side), part), true)
                        .forEachBinary(
                                row -> sum.add(row.getInt(row.position() + 4), row.getLong(row.position() + 12)));
            }
        });
        BitSet fine = sums.side1().differingFrom(sums.side2());
        if (!placed) {
            scan.throttle().admit(plan.size().heapBytes()); // The last step will scan.
        }
        if (fine.isEmpty()) {
            return coarse; // The passes disagree, as over a view of volatile functions: trust neither.
        }
        return Pair.of(side -> Sql.and(
                placed ? among(places.get(side), fine) : "", coarse.get(side), sql.fineSieve(side, fine, buckets)));
    }

    /** Only speeds the search. A {@code ctid} repeats across partitions, so the sieves still decide. */
    private static String among(Collection<ByteBuffer> records, BitSet wanted) {
        StringJoiner places = new StringJoiner(",", "ctid = ANY ('{", "}'::tid[])");
        for (ByteBuffer row : records) {
            for (int at = row.position(); at < row.limit(); at += PLACED_ROW_BYTES) {
                if (wanted.get(row.getShort(at))) {
                    places.add("\"(" + Integer.toUnsignedLong(row.getInt(at + 10)) + "," + (int) row.getChar(at + 14)
                            + ")\"");
                }
            }
        }
        return places.toString();
    }

    private long mostRows() {
        return Math.max(counts.side1().sum(), counts.side2().sum());
    }
}
