package io.pgcmp.compare;

import java.util.BitSet;

/** The sum of the row hashes in each bucket, on one side. Partial sums add up in any order. Thread-safe. */
public final class Buckets {
    private final long[] sums;
    private final boolean xor;

    /** Hashes combine by addition or by XOR, which is cheaper for a server but cancels repeated rows. */
    public Buckets(int count, boolean xor) {
        sums = new long[count];
        this.xor = xor;
    }

    public synchronized void add(int bucket, long hash) {
        sums[bucket] = xor ? sums[bucket] ^ hash : sums[bucket] + hash;
    }

    public synchronized BitSet differingFrom(Buckets other) {
        BitSet differing = new BitSet(sums.length);
        for (int bucket = 0; bucket < sums.length; bucket++) {
            differing.set(bucket, sums[bucket] != other.sums[bucket]);
        }
        return differing;
    }
}
