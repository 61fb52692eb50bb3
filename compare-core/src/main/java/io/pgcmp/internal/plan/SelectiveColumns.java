package io.pgcmp.internal.plan;

import io.pgcmp.internal.text.TextTuple;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Chooses the columns by which a scan looks for many keys. Without a unique key, a whole row is the key, and hashing
 * all of every row would be most of the scan. Whatever is chosen, the scan finds every row that is sought, and its caller
 * must drop the others.
 */
public final class SelectiveColumns {
    /** Fewer keys say too little of how often a value recurs in the table. */
    private static final int SAMPLE_KEYS = 500;

    /** One is not enough: a lost transaction may hold a row for each sensor, and every row of the table is of some sensor. */
    private static final int COLUMNS = 2;

    private SelectiveColumns() {}

    /** The shortest of the places at which nearly all keys differ from each other; all places if there are too few. */
    public static List<Integer> of(List<TextTuple> keys, List<Integer> places) {
        if (keys.size() < SAMPLE_KEYS || places.size() <= COLUMNS) {
            return places;
        }
        List<TextTuple> sample = IntStream.range(0, SAMPLE_KEYS)
                .mapToObj(i -> keys.get(i * (keys.size() / SAMPLE_KEYS)))
                .toList();
        List<Integer> selective = places.stream()
                .filter(place -> isSelective(sample, place))
                .sorted(Comparator.comparingLong(place ->
                        sample.stream().mapToLong(key -> key.length(place)).sum()))
                .limit(COLUMNS)
                .toList();
        return selective.size() < COLUMNS ? places : selective;
    }

    private static boolean isSelective(List<TextTuple> sample, int place) {
        int[] only = {place};
        return sample.stream()
                        .filter(key -> key.length(place) != TextTuple.NULL)
                        .map(key -> key.select(only))
                        .distinct()
                        .count()
                >= SAMPLE_KEYS * 0.99;
    }
}
