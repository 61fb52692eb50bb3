package io.pgcmp.internal.repair.sql;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** A 64-bit hash for each row under one key. Where the key is not unique, there can be millions. */
public final class RowDigests {
    private long[] values = new long[1];
    private int size;
    private long sum;

    /** A digest is the XOR of its columns' hashes. Unmixed, two rows that exchange a value could add up to the same. */
    public static long mixed(long digest) {
        return new SplittableRandom(digest).nextLong();
    }

    @JsonCreator
    static RowDigests of(List<String> texts) {
        RowDigests digests = new RowDigests();
        texts.forEach(text -> digests.add(Long.parseLong(text)));
        return digests;
    }

    /** As the journal has them. */
    @JsonValue
    Iterable<String> texts() {
        return () -> stream().mapToObj(Long::toString).iterator();
    }

    public void add(long digest) {
        if (size == values.length) {
            values = Arrays.copyOf(values, 2 * size);
        }
        values[size++] = digest;
        sum += mixed(digest);
    }

    public int size() {
        return size;
    }

    /** The same for the same rows in any order. */
    public long sum() {
        return sum;
    }

    public LongStream stream() {
        return Arrays.stream(values, 0, size);
    }

    /** For each digest that is here more often than in the other, how much more often. */
    public Map<Long, Integer> surplus(RowDigests other) {
        Arrays.sort(values, 0, size);
        Arrays.sort(other.values, 0, other.size);
        Map<Long, Integer> surplus = new HashMap<>();
        for (int here = 0, there = 0; here < size; ) {
            if (there == other.size || values[here] < other.values[there]) {
                surplus.merge(values[here++], 1, Integer::sum);
            } else if (values[here] == other.values[there++]) {
                here++;
            }
        }
        return surplus;
    }
}
