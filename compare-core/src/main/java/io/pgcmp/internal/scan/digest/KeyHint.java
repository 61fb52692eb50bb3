package io.pgcmp.internal.scan.digest;

import java.util.ArrayList;
import java.util.List;

/**
 * Recovers an integer key below 2^32 from a bucket in which one row differs. Beside the XOR of the row hashes, each
 * server takes the XOR of the hashes ANDed with the key. Equal rows cancel out in both, which leaves the key's bits
 * wherever the two hashes of the differing row part. The key goes in twice, so about a quarter of its bits stay unknown.
 */
final class KeyHint {
    static final String SQL = "bit_xor(hash & (key << 32 | key))";

    private static final long KEY_BITS = 0xffff_ffffL;
    private static final int MAX_UNKNOWN_BITS = 20;
    private static final int MAX_KEYS = 200;

    private KeyHint() {}

    /**
     * The keys that fit, smallest first. They are guesses: a larger key, or a second differing row, gives wrong ones or
     * none.
     *
     * @param hashes the bits in which the bucket's two sums differ
     * @param hints the bits in which its two hints differ
     */
    static List<Long> keys(long hashes, long hints, int buckets, int bucket) {
        long unknown = ~(hashes | hashes >>> 32) & KEY_BITS;
        long known = (hints | hints >>> 32) & KEY_BITS;
        List<Long> keys = new ArrayList<>();
        if ((hashes & (known << 32 | known)) != hints || Long.bitCount(unknown) > MAX_UNKNOWN_BITS) {
            return keys;
        }
        long guess = 0;
        do {
            if ((known | guess) % buckets == bucket) {
                keys.add(known | guess);
            }
            guess = (guess - unknown) & unknown; // The next subset of the unknown bits.
        } while (guess != 0 && keys.size() < MAX_KEYS);
        return keys;
    }
}
