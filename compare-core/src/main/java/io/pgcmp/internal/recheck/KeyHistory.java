package io.pgcmp.internal.recheck;

import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;

/**
 * What is remembered of the earlier observations of a key.
 *
 * @param versions a hash of both sides' row versions
 * @param unchangedSince the first round that saw these versions
 * @param states hashes of the latest values that each side was seen to have
 */
public record KeyHistory(long versions, int unchangedSince, Pair<List<Long>> states) {
    public static final KeyHistory EMPTY = new KeyHistory(0, 0, new Pair<>(List.of(), List.of()));

    private static final int MAX_STATES = 256;

    /** Rounds are numbered from 0. */
    public KeyHistory after(KeyObservation seen, int round, InFlightRule rule) {
        long now = 31 * seen.versions(Side.ONE, rule.watchesXmax(Side.ONE, seen))
                + seen.versions(Side.TWO, rule.watchesXmax(Side.TWO, seen));
        return new KeyHistory(
                now,
                now == versions ? unchangedSince : round,
                Pair.of(side -> seen.hasSeveralRows() ? List.of() : withLatest(states.get(side), seen.state(side))));
    }

    private static List<Long> withLatest(List<Long> states, Long latest) {
        List<Long> all = new ArrayList<>(states);
        all.remove(latest);
        all.add(latest);
        return all.subList(Math.max(0, all.size() - MAX_STATES), all.size());
    }
}
