package io.pgcmp.bench.jmh;

import io.pgcmp.internal.scan.digest.BucketSums;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Folds row hashes into buckets: few enough for the processor's cache, and as many as a default run may have. */
public class BucketsBenchmark extends PerRow {
    @Param({"1024", "2097152"})
    public int count;

    private final long[] hashes = new SplittableRandom(1).longs(ROWS).toArray();
    private BucketSums buckets = new BucketSums(0, false);

    @Setup
    public void allocate() {
        buckets = new BucketSums(count, false);
    }

    @Benchmark
    public BucketSums fold() {
        for (long hash : hashes) {
            buckets.add((int) hash & (count - 1), hash);
        }
        return buckets;
    }
}
