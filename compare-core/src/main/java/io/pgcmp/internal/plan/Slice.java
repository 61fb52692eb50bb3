package io.pgcmp.internal.plan;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The part of a table that is compared under one pair of snapshots. It is defined by key, so it means the same rows
 * to another process and at another time.
 *
 * @param share which of the keys' hash classes it holds
 * @param pieces how many slices like it make up the table
 */
public record Slice(TablePlan plan, KeyRange range, Shard share, int pieces) {
    /** What one worker is taken to compare in a second; on the low side, since the disk may be the limit. */
    private static final long BYTES_A_SECOND = 50L << 20;

    private static final int MAX_PIECES = 1000;

    public static Slice whole(TablePlan plan) {
        return new Slice(plan, KeyRange.ALL, Shard.WHOLE, 1);
    }

    /** How many slices a share of the table needs, so that none holds its snapshots for too long. */
    public static int needed(TablePlan plan, Shard share) {
        RunSettings settings = plan.runSettings();
        if (!settings.cutsTables()) {
            return 1;
        }
        double seconds = (double) plan.size().bytes() / share.count() / rate(settings);
        return (int) Math.max(
                1,
                Math.min(
                        MAX_PIECES,
                        Math.ceil(
                                seconds * 1000 / (double) settings.maxSnapshot().toMillis())));
    }

    /** The bytes a second that slicing reckons with. */
    public static long rate(RunSettings settings) {
        return Math.min(BYTES_A_SECOND, settings.maxRate().orElse(BYTES_A_SECOND));
    }

    public static List<Slice> byRange(TablePlan plan, Shard share, List<KeyRange> ranges) {
        return ranges.stream()
                .map(range -> new Slice(plan, range, share, share.count() * ranges.size()))
                .toList();
    }

    public static List<Slice> byHash(TablePlan plan, Shard share, int count) {
        int classes = share.count() * count;
        return IntStream.range(0, count)
                .mapToObj(i ->
                        new Slice(plan, KeyRange.ALL, new Shard(share.index() + i * share.count(), classes), classes))
                .toList();
    }

    public long bytes() {
        return plan.size().bytes() / pieces;
    }

    public long rows() {
        return plan.size().rows() / pieces;
    }

    /** Empty for a whole table. */
    public String condition(Side side) {
        String inShare = share.count() == 1
                ? ""
                : "(" + RowHashes.fixed(plan).of(plan.key(), side) + " & 2147483647) % " + share.count() + " = "
                        + share.index();
        return Sql.and(range.condition(plan, side), inShare);
    }
}
