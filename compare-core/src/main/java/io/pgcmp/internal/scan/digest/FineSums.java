package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The digest's second step: the servers send the hash of each row in a differing bucket, and the client sums them in buckets so
 * fine that few rows share one. Grouping as finely would cost a server far more.
 */
final class FineSums {
    /** Up to so many rows, each comes with its {@code ctid}, which spares the last step a scan. */
    private static final long MAX_LOCATED_ROWS = 250_000;

    private static final int MAX_LOCATED_BUCKETS = 1 << 15;

    /** Two bytes of bucket, eight of hash and six of {@code ctid}. */
    private static final int LOCATED_ROW_BYTES = 16;

    private final Slice slice;
    private final TablePlan plan;
    private final RowHashes hashes;
    private final boolean locatesRows;
    private final int bucketCount;
    private final Pair<BucketSums> sums;
    private final Pair<Queue<ByteBuffer>> ctids = Pair.of(side -> new ConcurrentLinkedQueue<>());

    /** For about so many rows. Unless the coarse buckets are even, they may hold far more than the estimate. */
    FineSums(Slice slice, long rows, boolean evenBuckets) {
        this.slice = slice;
        plan = slice.plan();
        hashes = RowHashes.fresh(plan);

        locatesRows = rows <= MAX_LOCATED_ROWS && evenBuckets && plan.tables().both(Table::physical);
        long maxBuckets = locatesRows ? MAX_LOCATED_BUCKETS : plan.limits().maxBytes() / 16;
        bucketCount = (int) Long.highestOneBit(Math.max(1024, Math.min(maxBuckets, 2 * rows)));
        sums = Pair.of(side -> new BucketSums(bucketCount, false));
    }

    boolean locatesRows() {
        return locatesRows;
    }

    /** Adds the rows that meet the condition. */
    void read(Session session, String condition) {
        Side side = session.side();
        BucketSums buckets = sums.get(side);
        String fields = locatesRows
                ? "coalesce(string_agg(int2send(%s::int2) || int8send(%s) || tidsend(ctid), ''), '')"
                : "%s, %s";
        String sql = plan.select(
                side, fields.formatted(bucket(side), hashes.row(plan, side)), slice.condition(side), condition);
        session.copy(sql, true).forEachBinary(row -> {
            row.getInt();
            if (!locatesRows) {
                buckets.add(row.getInt(), row.getLong(row.position() + 4));
                return;
            }
            for (int at = row.position(); at < row.limit(); at += LOCATED_ROW_BYTES) {
                buckets.add(row.getShort(at), row.getLong(at + 2));
            }
            ctids.get(side).add(row);
        });
    }

    /** The condition that a row is in a bucket which disagrees. */
    String inDifferingBucket(Side side) {
        BitSet differing = BucketSums.differing(sums);
        if (differing.isEmpty()) {
            // The first step saw a difference, as in a view of volatile functions, so this one is not trusted.
            return "";
        }
        return Sql.and(
                locatesRows ? ctidCondition(ctids.get(side), differing) : "",
                BucketSums.inDifferingBucket(bucket(side), differing, bucketCount));
    }

    private String bucket(Side side) {
        return "(" + hashes.of(plan.key(), side) + " & " + (bucketCount - 1) + ")::int4";
    }

    /** Only speeds the search. A {@code ctid} repeats across partitions, so the buckets still decide. */
    private static String ctidCondition(Collection<ByteBuffer> records, BitSet wanted) {
        StringJoiner ctids = new StringJoiner(",", "ctid = ANY ('{", "}'::tid[])");
        for (ByteBuffer row : records) {
            for (int at = row.position(); at < row.limit(); at += LOCATED_ROW_BYTES) {
                if (wanted.get(row.getShort(at))) {
                    ctids.add("\"(" + Integer.toUnsignedLong(row.getInt(at + 10)) + "," + (int) row.getChar(at + 14)
                            + ")\"");
                }
            }
        }
        return ctids.toString();
    }
}
