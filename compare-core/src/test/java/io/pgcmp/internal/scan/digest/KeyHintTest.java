package io.pgcmp.internal.scan.digest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeyHintTest {
    private static final int BUCKETS = 4093;

    private static List<Long> guesses(long key, long hashes) {
        return KeyHint.keys(hashes, hashes & (key << 32 | key), BUCKETS, (int) (key % BUCKETS));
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
    void givesUpWhenTooLittleIsKnown() {
        assertThat(guesses(42, 1)).isEmpty();
    }
}
