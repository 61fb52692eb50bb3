package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.text.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Tells which key differs, in a bucket where just one does. Beside the XOR of the row hashes, each server takes the XOR of
 * the hashes ANDed with the key, or with its hash if it is no integer. Equal rows cancel out in both, which leaves the key's
 * bits wherever the two hashes of the differing row part. That is enough to recognise any key, and to work out one below
 * 2^32: it goes in twice, so only about a quarter of its bits stay unknown.
 *
 * @param hashes the bits in which the bucket's two sums differ
 * @param hints the bits in which its two hints differ
 */
record KeyHint(int bucketCount, int bucket, long hashes, long hints) {
    static final String SQL = "bit_xor(hash & " + spread("key") + ")";

    private static final long KEY_BITS = 0xffff_ffffL;
    private static final int MAX_UNKNOWN_BITS = 20;
    private static final int MAX_KEYS = 200;

    private static String spread(String key) {
        return "(" + key + " << 32 # " + key + ")";
    }

    /** Whether one key could account for the bucket's differences. With several, that is seldom so. */
    boolean isSingle() {
        return (hints & ~hashes) == 0;
    }

    private boolean fits(long key) {
        return (hashes & (key << 32 ^ key)) == hints;
    }

    /** The condition that a key fits the hint of its bucket. Every key fits where several differ. */
    static String fits(String key, String bucket, List<KeyHint> all) {
        List<Long> hashes = new ArrayList<>(Collections.nCopies(all.get(0).bucketCount, 0L));
        List<Long> hints = new ArrayList<>(hashes);
        all.stream().filter(KeyHint::isSingle).forEach(hint -> {
            hashes.set(hint.bucket, hint.hashes);
            hints.set(hint.bucket, hint.hints);
        });
        return "((%s::int8[])[%s + 1] & %s) = (%s::int8[])[%2$s + 1]"
                .formatted(Sql.array(hashes), bucket, spread(key), Sql.array(hints));
    }

    /** The keys below 2^32 that fit. They are guesses: a larger key, or a second differing row, gives wrong ones or none. */
    List<Long> smallKeys() {
        long unknown = ~(hashes | hashes >>> 32) & KEY_BITS;
        long known = (hints | hints >>> 32) & KEY_BITS;
        List<Long> keys = new ArrayList<>();
        if (!fits(known) || Long.bitCount(unknown) > MAX_UNKNOWN_BITS) {
            return keys;
        }
        long guess = 0;
        do {
            if ((known | guess) % bucketCount == bucket) {
                keys.add(known | guess);
            }
            guess = (guess - unknown) & unknown; // The next subset of the unknown bits.
        } while (guess != 0 && keys.size() < MAX_KEYS);
        return keys;
    }

    /** The bucket's integers from {@code min} to {@code max} that fit, or all of them if none does, since several differ. */
    LongStream keysBetween(long min, long max) {
        boolean single = between(min, max).anyMatch(this::fits);
        return between(min, max).filter(key -> !single || fits(key));
    }

    /** A key and its negative are in the same bucket. */
    private LongStream between(long min, long max) {
        return LongStream.concat(
                        LongStream.rangeClosed(Math.max(0, min / bucketCount), max / bucketCount)
                                .map(turn -> turn * bucketCount + bucket),
                        LongStream.rangeClosed(min / bucketCount, Math.min(0, max / bucketCount))
                                .map(turn -> turn * bucketCount - bucket))
                .filter(key -> key >= min && key <= max);
    }
}
