package io.pgcmp.internal.scan.digest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeyHintTest {
    private static final int BUCKETS = 4093;

    private static List<Long> guesses(long key, long hashes) {
        return hint(key, hashes).smallKeys();
    }

    private static KeyHint hint(long key, long hashes) {
        return new KeyHint(BUCKETS, (int) Math.abs(key % BUCKETS), hashes, hashes & (key << 32 ^ key));
    }

    @Test
    void findsTheKeyAmongFewGuesses() {
        Random random = new Random(1);
        int guesses = 0;
        for (int round = 0; round < 2000; round++) {
            long key = random.nextLong() >>> (32 + random.nextInt(32));
            List<Long> keys = guesses(key, random.nextLong());
            assertThat(keys).contains(key);
            guesses += keys.size();
        }
        assertThat(guesses).isLessThan(2 * 2000);
    }

    @Test
    void findsAnyKeyInAShortRange() {
        Random random = new Random(1);
        for (long min : new long[] {Long.MIN_VALUE, -50_000, 1L << 40, Long.MAX_VALUE - 100_000}) {
            for (long key : new long[] {min, min + 49_999, min + 50_000, min + 50_001, min + 100_000}) {
                assertThat(hint(key, random.nextLong()).keysBetween(min, min + 100_000))
                        .containsOnly(key);
            }
        }
    }

    @Test
    void listsTheWholeBucketIfNoKeyFits() {
        assertThat(new KeyHint(BUCKETS, 7, 1, 2).keysBetween(-4100, 8192)).containsOnly(-4100L, -7L, 7L, 4100L);
    }

    @Test
    void givesUpWhenTooLittleIsKnown() {
        assertThat(guesses(42, 1)).isEmpty();
    }
}
