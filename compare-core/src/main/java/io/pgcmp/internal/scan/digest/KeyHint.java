package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.text.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells which key differs, in a bucket where just one does. Beside the XOR of the row hashes, each server takes the XOR of
 * the hashes ANDed with the key, or with its hash if it is no integer. Equal rows cancel out in both, which leaves the key's
 * bits wherever the two hashes of the differing row part. That is enough to recognise any key, and to work out one below
 * 2^32: it goes in twice, so only about a quarter of its bits stay unknown.
 */
final class KeyHint {
    static final String SQL = "bit_xor(hash & " + spread("key") + ")";

    private static final long KEY_BITS = 0xffff_ffffL;
    private static final int MAX_UNKNOWN_BITS = 20;
    private static final int MAX_KEYS = 200;

    private KeyHint() {}

    private static String spread(String key) {
        return "(" + key + " << 32 # " + key + ")";
    }

    /** Whether one key could account for a bucket's differences. With several, that is seldom so. */
    static boolean isSingle(long hashes, long hints) {
        return (hints & ~hashes) == 0;
    }

    /** The condition that a key fits the hint of its bucket. Every key fits where both numbers are 0. */
    static String fits(String key, String bucket, List<Long> hashes, List<Long> hints) {
        return "((%s::int8[])[%s + 1] & %s) = (%s::int8[])[%2$s + 1]"
                .formatted(Sql.array(hashes), bucket, spread(key), Sql.array(hints));
    }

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
