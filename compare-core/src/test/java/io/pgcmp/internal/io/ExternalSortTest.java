package io.pgcmp.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.StreamSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSortTest {
    private static final SpoolCodec<Long> CODEC = new SpoolCodec<>() {
        @Override
        public void write(Long item, SpoolCodec.Bytes out) {
            out.putLong(item);
        }

        @Override
        public Long read(ByteBuffer in) {
            return in.getLong();
        }
    };

    /** The last makes more runs than are merged at once. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 20_000, 1_300_000})
    void givesEveryItemInOrder(int count) {
        long[] items = new Random(count).longs(count, 0, 100_000).toArray();
        try (TempFile scratch = new TempFile()) {
            ExternalSort<Long> sort = new ExternalSort<>(scratch, CODEC, Comparator.naturalOrder());
            Arrays.stream(items).forEach(sort::add);
            Arrays.sort(items);
            long[] sorted = StreamSupport.stream(sort.spliterator(), false)
                    .mapToLong(item -> item)
                    .toArray();
            assertThat(Arrays.mismatch(sorted, items)).isEqualTo(-1);
        }
    }
}
