package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.ScanPlanner;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.SliceScan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Pair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The digest method. It only narrows a slice down, by {@link CoarseSums} and then by their {@link KeyHint}s or by
 * {@link FineSums}; the few rows that are left are compared exactly.
 */
public final class DigestScan {
    /** Fetching fewer bytes than this is quicker than another pass to narrow them down. */
    private static final long MIN_BYTES_TO_NARROW = 64 << 10;

    /** Above this fraction of differing rows, narrowing down costs more than it saves. */
    private static final double MAX_DIFFERING_FRACTION = 0.04;

    private static final long TRIAL_BYTES = 16 << 20;

    /** The narrowest column whose values are many and evenly spread, by side 1's statistics. */
    private static final String BEST_BUCKET_COLUMN = """
            SELECT attname FROM pg_stats WHERE schemaname = %s AND tablename = %s AND attname = ANY (%s::name[])
              AND (n_distinct < -0.01 OR n_distinct > 20000) AND null_frac + coalesce(most_common_freqs[1], 0) < 0.002
              AND avg_width <= 64 ORDER BY avg_width, n_distinct < 0 DESC, n_distinct LIMIT 1""";

    private final SliceScan scan;
    private final Slice slice;
    private final TablePlan plan;
    private final HeapScan heapScan;
    private final CoarseSums coarse;
    private final boolean evenBuckets;

    public DigestScan(SliceScan scan) {
        this.scan = scan;
        slice = scan.slice();
        plan = scan.plan();
        heapScan = new HeapScan(scan);
        List<ColumnPlan> bucketColumns = bucketColumns();
        evenBuckets = plan.unique() || bucketColumns.size() < plan.key().size();
        coarse = new CoarseSums(slice, bucketColumns, RowHashes.fresh(plan));
    }

    /** Any part of the key can pick the bucket. Without a key, one good column makes the later passes cheap. */
    private List<ColumnPlan> bucketColumns() {
        if (!plan.layout().keyless() || slice.bytes() < ScanPlanner.MIN_DIGEST_BYTES) {
            return plan.key();
        }
        TableName name = plan.tables().side1().name();
        String columns = Sql.array(plan.layout().columns());
        String sql = BEST_BUCKET_COLUMN.formatted(Sql.literal(name.schema()), Sql.literal(name.name()), columns);
        List<ResultRow> best = scan.leader().side1().query(sql);
        return plan.key().stream()
                .filter(column ->
                        best.isEmpty() || column.name().equals(best.get(0).text("attname")))
                .toList();
    }

    /** The first pass. Returns the counts of rows. */
    public Counts sum(boolean showsProgress) {
        Table.Size size = plan.size();
        long bytes = size.heapBytes() + (size.bytes() - size.heapBytes()) / slice.pieces();
        if (showsProgress && slice.bytes() > 8 * TRIAL_BYTES && heapScan.parts(bytes) == 1) {
            estimateDuration();
        }
        heapScan.run(bytes, true, coarse::read);
        return coarse.rows();
    }

    /** Hashes some rows and keeps nothing, to learn how long the scan will take. */
    private void estimateDuration() {
        double fraction = (double) TRIAL_BYTES / (double) slice.bytes();
        long rows = 1 + (long) (fraction * (double) slice.rows());
        Stopwatch stopwatch = Stopwatch.start();
        scan.leader()
                .each(session -> session.script("SELECT count(hash) FROM (SELECT "
                        + RowHashes.fresh(plan).row(plan, session.side()) + " AS hash" + plan.from(session.side())
                        + " LIMIT " + rows + ") trial"));
        // Grouping, which the trial lacks, adds about a third.
        scan.progress()
                .expect(Duration.ofNanos((long) ((double) stopwatch.elapsed().toNanos() * 1.3 / fraction)));
    }

    public boolean isEqual() {
        return coarse.agree();
    }

    public boolean muchDiffers() {
        return coarse.differingRowFraction() > MAX_DIFFERING_FRACTION && coarse.differingBucketFraction() > 0.5;
    }

    /** Returns conditions for the two sides. Every differing key meets exactly one pair of them, and few other keys meet any. */
    public List<Pair<String>> narrow() {
        scan.parallelScan().disableParallelQueryAndJit();
        List<Pair<String>> conditions = new ArrayList<>(new HintSearch(scan, coarse).run());
        if (coarse.differingBucketFraction() > 0) {
            conditions.add(narrowByScan());
        }
        return conditions;
    }

    private Pair<String> narrowByScan() {
        Pair<String> inCoarseBucket = Pair.of(coarse::inDifferingBucket);
        double fraction = coarse.differingBucketFraction();
        if (muchDiffers() || fraction * (double) slice.bytes() < MIN_BYTES_TO_NARROW) {
            return inCoarseBucket;
        }
        long rows = Math.max(coarse.rows().rows1(), coarse.rows().rows2());
        FineSums fine = new FineSums(slice, (long) (fraction * (double) rows), evenBuckets);
        heapScan.run(
                plan.size().heapBytes(),
                fraction > 0.25,
                (session, part) -> fine.read(session, Sql.and(inCoarseBucket.get(session.side()), part)));
        if (!fine.locatesRows()) {
            scan.throttle().admit(plan.size().heapBytes()); // The last step will scan.
        }
        return Pair.of(side -> Sql.and(inCoarseBucket.get(side), fine.inDifferingBucket(side)));
    }
}
