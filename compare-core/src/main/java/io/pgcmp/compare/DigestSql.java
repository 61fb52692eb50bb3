package io.pgcmp.compare;

import io.pgcmp.model.Side;
import io.pgcmp.plan.ColumnPlan;
import io.pgcmp.plan.Hashes;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.slice.Slice;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.commons.codec.binary.Hex;

/** The queries of the digest method. A row's coarse bucket and its fine bucket both follow from its key alone. */
final class DigestSql {
    /**
     * Coarse bucket 0 is split into so many more, of a few rows each. They are a sample that shows how much of the
     * table differs even when every other bucket does.
     */
    static final int SAMPLE_BUCKETS = 256;

    private static final int MOST_COARSE_BUCKETS = 4096;

    private final Slice slice;
    private final TablePlan plan;
    private final List<ColumnPlan> spread;
    private final Hashes rowHashes;
    private final Hashes fineHashes;
    private final int coarse;
    private final boolean xor;

    /** @param spread the key columns whose hash picks the coarse bucket */
    DigestSql(Slice slice, List<ColumnPlan> spread) {
        this.slice = slice;
        this.spread = spread;
        plan = slice.plan();
        rowHashes = Hashes.fresh(plan);
        fineHashes = Hashes.fresh(plan);
        // More buckets make the first pass dearer and the second smaller.
        coarse = (int) Math.max(16, Math.min(MOST_COARSE_BUCKETS, 2 * Long.highestOneBit(slice.bytes() >> 17)));
        xor = plan.unique() && plan.servers().both(server -> server.majorVersion() >= 14);
    }

    int coarseBuckets() {
        return coarse;
    }

    boolean xor() {
        return xor;
    }

    /** One row: the count of rows, and for each bucket two bytes of number and eight of sum. */
    String coarseSums(Side side, String part) {
        // Without a key the hash of the whole row picks the bucket, and must not be worked out twice.
        String fields = byWholeRow() ? "%2$s AS hash" : "%1$s AS bucket, %2$s AS hash";
        String bucket = "coalesce(nullif(%1$s & %2$d, 0), %3$d + (%1$s >> 16 & %4$d))::int4"
                .formatted(byWholeRow() ? "hash" : spreadHash(side), coarse - 1, coarse, SAMPLE_BUCKETS - 1);
        String rows =
                plan.select(side, fields.formatted(bucket, rowHashes.row(plan, side)), slice.condition(side), part);
        // The empty branch hides the key's statistics. With them the planner expects a group for every row, and
        // sorts instead of hashing, or sends every row to the leader.
        String empty = " UNION ALL SELECT " + fields.formatted("0", "0::int8") + " WHERE false";
        String sum = xor
                ? "bit_xor(hash)"
                : "((sum(hash) % 2 ^ 64::numeric + 3 * 2 ^ 63::numeric) % 2 ^ 64::numeric - 2 ^ 63::numeric)::int8";
        return "SELECT coalesce(sum(n), 0)::int8, coalesce(string_agg(int2send(bucket::int2) || int8send(hash), ''), '') FROM (SELECT "
                + (byWholeRow() ? bucket : "bucket") + " AS bucket, count(*) AS n, " + sum + " AS hash FROM (" + rows
                + empty
                + ") hashed GROUP BY 1) buckets";
    }

    /** A row for each row: its fine bucket as an int4, and its hash. */
    String fineHashes(Side side, int buckets, String sieve, String part) {
        return plan.select(
                side, fineBucket(side, buckets) + ", " + rowHashes.row(plan, side), slice.condition(side), sieve, part);
    }

    /** One value: for each row two bytes of fine bucket, eight of hash and six of {@code ctid}. */
    String fineHashesWithPlaces(Side side, int buckets, String sieve, String part) {
        String record = "int2send(" + fineBucket(side, buckets) + "::int2) || int8send(" + rowHashes.row(plan, side)
                + ") || tidsend(ctid)";
        return plan.select(side, "coalesce(string_agg(" + record + ", ''), '')", slice.condition(side), sieve, part);
    }

    String coarseSieve(Side side, BitSet differing) {
        return sieve("(" + spreadHash(side) + " & " + (coarse - 1) + ")::int4", differing, coarse);
    }

    String fineSieve(Side side, BitSet differing, int buckets) {
        return sieve(fineBucket(side, buckets), differing, buckets);
    }

    /** Hashes so many rows and returns nothing, to learn how fast the server is. */
    String trial(Side side, long rows) {
        return "SELECT count(hash) FROM (SELECT " + rowHashes.row(plan, side) + " AS hash" + plan.from(side) + " LIMIT "
                + rows + ") some_rows";
    }

    private boolean byWholeRow() {
        return plan.layout().keyless() && spread.size() == plan.key().size();
    }

    private String spreadHash(Side side) {
        return byWholeRow() ? rowHashes.row(plan, side) : rowHashes.of(spread, side);
    }

    private String fineBucket(Side side, int buckets) {
        return "(" + fineHashes.of(plan.key(), side) + " & " + (buckets - 1) + ")::int4";
    }

    private static String sieve(String bucket, BitSet wanted, int buckets) {
        if (wanted.cardinality() == buckets) {
            return "";
        }
        return "get_bit(decode('" + Hex.encodeHexString(Arrays.copyOf(wanted.toByteArray(), buckets / 8))
                + "', 'hex'), " + bucket + ") = 1";
    }
}
