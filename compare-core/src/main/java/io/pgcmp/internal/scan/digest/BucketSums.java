package io.pgcmp.internal.scan.digest;

import io.pgcmp.model.Pair;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.commons.codec.binary.Hex;

/** The sum of the row hashes in each bucket, on one side. Partial sums add up in any order. Thread-safe. */
public final class BucketSums {
    private final long[] sums;
    private final boolean xor;

    /** Hashes combine by addition or by XOR, which is cheaper for a server but cancels repeated rows. */
    public BucketSums(int count, boolean xor) {
        sums = new long[count];
        this.xor = xor;
    }

    public synchronized void add(int bucket, long hash) {
        sums[bucket] = xor ? sums[bucket] ^ hash : sums[bucket] + hash;
    }

    /** By how much these buckets' sums differ between the sides: in which bits, if they are XORed. */
    static long difference(Pair<BucketSums> sides, int from, int to) {
        BucketSums one = sides.side1();
        BucketSums two = sides.side2();
        long difference = 0;
        for (int i = from; i < to; i++) {
            difference = one.xor ? difference ^ one.sums[i] ^ two.sums[i] : difference + one.sums[i] - two.sums[i];
        }
        return difference;
    }

    public static BitSet differing(Pair<BucketSums> sides) {
        BitSet differing = new BitSet();
        for (int bucket = 0; bucket < sides.side1().sums.length; bucket++) {
            if (difference(sides, bucket, bucket + 1) != 0) {
                differing.set(bucket);
            }
        }
        return differing;
    }

    /** The condition that a row is in one of the wanted buckets, given the SQL for its bucket. */
    static String inDifferingBucket(String bucket, BitSet wanted, int count) {
        if (wanted.cardinality() == count) {
            return "";
        }
        String bitmap = Hex.encodeHexString(Arrays.copyOf(wanted.toByteArray(), (count + 7) / 8));
        return "get_bit(decode('" + bitmap + "', 'hex'), " + bucket + ") = 1";
    }
}
