package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** The digest's first step: each server sums its rows' hashes in a few thousand buckets, picked by the key. */
public final class CoarseSums {
    /**
     * Bucket 0 is split into so many more, of a few rows each. They are a sample that shows how much of the table
     * differs even when every other bucket does. This is a prime too, and another than those below.
     */
    private static final int SAMPLE_BUCKETS = 257;

    /** Primes, so that keys which rise in steps still spread. More buckets make this step slower and the next smaller. */
    private static final int FEW_BUCKETS = 251;

    private static final int MANY_BUCKETS = 4093;

    private static final String QUERY = """
            SELECT coalesce(sum(n), 0)::int8, coalesce(string_agg(int2send(bucket::int2) || int8send(hash)%s, ''), '') \
            FROM (SELECT %s AS bucket, count(*) AS n, %s FROM (%s) hashed GROUP BY 1) buckets""";

    /** The sum modulo 2^64, as Java adds longs. */
    private static final String WRAPPED_SUM =
            "((sum(hash) % 2 ^ 64::numeric + 3 * 2 ^ 63::numeric) % 2 ^ 64::numeric - 2 ^ 63::numeric)::int8";

    /** A row that a {@link HintSearch} has fetched, with the fields of {@link #rowFields}. */
    record FoundRow(int bucket, long key, long hash, String ctid) {}

    private final Slice slice;
    private final TablePlan plan;
    private final List<ColumnPlan> bucketColumns;
    private final RowHashes hashes;
    private final int bucketCount;
    private final boolean xor;
    private final boolean hinted;
    private final Pair<BucketSums> sums;
    private final Pair<BucketSums> hints;

    /** Equal rows cancel out in an XOR, and a corrupt unique index lets them in. So the hashes' upper halves are added too. */
    private final Pair<BucketSums> tallies;

    private final Pair<LongAdder> rows = Pair.of(side -> new LongAdder());

    /** The buckets whose differing rows have been found. */
    private final BitSet explained = new BitSet();

    /** The {@code bucketColumns}, some or all of the key, pick a row's bucket. */
    public CoarseSums(Slice slice, List<ColumnPlan> bucketColumns, RowHashes hashes) {
        this.slice = slice;
        this.bucketColumns = bucketColumns;
        this.hashes = hashes;
        plan = slice.plan();
        bucketCount = slice.bytes() < 32 << 20 ? FEW_BUCKETS : MANY_BUCKETS;
        xor = plan.unique() && plan.servers().both(server -> server.majorVersion() >= 14);
        hinted = xor && KeyIndexScan.isPossible(plan);
        sums = Pair.of(side -> new BucketSums(bucketCount + SAMPLE_BUCKETS, xor));
        hints = Pair.of(side -> new BucketSums(bucketCount + SAMPLE_BUCKETS, true));
        tallies = Pair.of(side -> new BucketSums(bucketCount + SAMPLE_BUCKETS, false));
    }

    /** One row: the count of rows, and for each bucket two bytes of number, eight of sum, maybe four of tally and eight of hint. */
    public String sql(Side side, String condition) {
        // The subquery works each hash out once, however often it is used. An integer costs nothing to repeat, so it
        // gives the bucket there too, which spares the server a step between the scan and the grouping.
        String fields = "%s AS hash" + (byWholeRow() ? "" : ", %s AS key") + (byInteger() ? ", %s AS early" : "");
        String bucket = byInteger() ? "early" : splitBucket(byWholeRow() ? "hash" : "key");
        String selected = fields.formatted(hashes.row(plan, side), bucketInput(side), splitBucket(bucketInput(side)));
        String rowsSql = plan.select(side, selected, slice.condition(side), condition)
                // This branch is planned away, but hides the key's statistics. With them the planner expects a group
                // for every row, and sorts instead of hashing, or sends every row to the leader.
                + " UNION ALL SELECT " + fields.formatted("0::int8", "0::int8", "0") + " FROM pg_am WHERE false";
        return QUERY.formatted(
                (xor ? " || substr(int8send(tally), 5)" : "") + (hinted ? " || int8send(hint)" : ""),
                bucket,
                (xor ? "sum((hash >> 32)::int4) AS tally, bit_xor(hash)" : WRAPPED_SUM) + " AS hash"
                        + (hinted ? ", " + KeyHint.SQL + " AS hint" : ""),
                rowsSql);
    }

    /** Adds the rows that meet the condition. */
    void read(Session session, String condition) {
        Side side = session.side();
        session.copy(sql(side, condition), true).forEachBinary(row -> {
            row.getInt();
            rows.get(side).add(row.getLong());
            for (row.getInt(); row.hasRemaining(); ) {
                int bucket = row.getShort();
                sums.get(side).add(bucket, row.getLong());
                tallies.get(side).add(bucket, xor ? (long) row.getInt() << 32 : 0);
                hints.get(side).add(bucket, hinted ? row.getLong() : 0);
            }
        });
    }

    Counts rows() {
        return Counts.ofRows(rows.side1().sum(), rows.side2().sum());
    }

    boolean agree() {
        return differing().isEmpty();
    }

    /** The fraction of the buckets, and so of the rows, that has to be read again. */
    double differingBucketFraction() {
        return (double) differing().cardinality() / bucketCount;
    }

    /** The fraction of the rows that differ, as far as the sample tells. */
    double differingRowFraction() {
        int sampled = BucketSums.differing(sums)
                .get(bucketCount, bucketCount + SAMPLE_BUCKETS)
                .cardinality();
        double rowsEach = (double) Math.max(rows.side1().sum(), rows.side2().sum()) / bucketCount / SAMPLE_BUCKETS;
        return -Math.log(1 - (double) sampled / SAMPLE_BUCKETS) / rowsEach;
    }

    /** The condition that a row is in a bucket which disagrees. */
    String inDifferingBucket(Side side) {
        return BucketSums.inDifferingBucket(bucket(bucketInput(side)), differing(), bucketCount);
    }

    /** Those of the buckets that disagree, if the sums have hints. */
    List<KeyHint> hints() {
        return differing().stream()
                .mapToObj(
                        bucket -> new KeyHint(bucketCount, bucket, difference(sums, bucket), difference(hints, bucket)))
                .filter(hint -> hinted && hint.hashes() != 0)
                .toList();
    }

    /** The condition that a key is in a bucket which disagrees, and fits its hint. */
    String fitsHint(Side side) {
        return Sql.and(inDifferingBucket(side), KeyHint.fits(bucketInput(side), bucket(bucketInput(side)), hints()));
    }

    /** SQL for a row's bucket, its key or the key's hash, and its own hash. */
    String rowFields(Side side) {
        return String.join(", ", splitBucket(bucketInput(side)), bucketInput(side), hashes.row(plan, side));
    }

    /**
     * A bucket whose disagreement these rows account for in full no longer counts as differing. Returns the keys that differ
     * in such buckets.
     */
    Set<Long> explain(Pair<List<FoundRow>> found) {
        CoarseSums part = new CoarseSums(slice, bucketColumns, hashes);
        Map<Long, Long> byKey = new HashMap<>();
        for (Side side : Side.values()) {
            for (FoundRow row : found.get(side)) {
                part.sums.get(side).add(row.bucket, row.hash);
                part.tallies.get(side).add(row.bucket, row.hash >> 32 << 32);
                byKey.merge(row.key, side == Side.ONE ? row.hash : -row.hash, Long::sum);
            }
        }
        BitSet accounted = new BitSet();
        differing().stream()
                .filter(bucket -> difference(sums, bucket) == difference(part.sums, bucket)
                        && difference(tallies, bucket) == difference(part.tallies, bucket))
                .forEach(accounted::set);
        explained.or(accounted);
        byKey.entrySet()
                .removeIf(key -> key.getValue() == 0 || !accounted.get((int) Math.abs(key.getKey() % bucketCount)));
        return byKey.keySet();
    }

    /** The condition that a row has one of the keys that {@link #explain} gave. */
    String hasKey(Side side, Set<Long> keys) {
        String key = byInteger() ? bucketColumns.get(0).columns().get(side).sql() : bucketInput(side);
        return key + " = ANY (" + Sql.array(keys) + "::int8[])";
    }

    /** With the sample's buckets joined again as bucket 0. */
    private long difference(Pair<BucketSums> of, int bucket) {
        return bucket == 0
                ? BucketSums.difference(of, bucketCount, bucketCount + SAMPLE_BUCKETS)
                : BucketSums.difference(of, bucket, bucket + 1);
    }

    /** Without the sample's split. */
    private BitSet differing() {
        BitSet all = BucketSums.differing(sums);
        all.or(BucketSums.differing(tallies));
        BitSet differing = all.get(0, bucketCount);
        differing.set(0, all.nextSetBit(bucketCount) >= 0);
        differing.andNot(explained);
        return differing;
    }

    private boolean byWholeRow() {
        return plan.layout().keyless() && bucketColumns.size() == plan.key().size();
    }

    /** A bigint that follows from the key alone. */
    private String bucketInput(Side side) {
        if (byWholeRow()) {
            return hashes.row(plan, side);
        }
        return byInteger()
                ? "coalesce(" + bucketColumns.get(0).columns().get(side).sql() + "::int8, 0)"
                : hashes.of(bucketColumns, side);
    }

    private boolean byInteger() {
        return !byWholeRow()
                && bucketColumns.size() == 1
                && bucketColumns.get(0).types().both(DataType::isInteger);
    }

    /** The bucket, or for bucket 0 the sample's. */
    private String splitBucket(String value) {
        return "coalesce(nullif(%s, 0), %d + abs(%s / %2$d %% %d)::int4)"
                .formatted(bucket(value), bucketCount, value, SAMPLE_BUCKETS);
    }

    private String bucket(String value) {
        return "abs(" + value + " % " + bucketCount + ")::int4";
    }
}
