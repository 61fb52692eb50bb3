package io.pgcmp.internal.recheck;

import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;

/**
 * What is remembered of the earlier observations of a key.
 *
 * @param bothSides since when the rows of both sides are unchanged
 * @param publisher the same for side 1 alone, unless replication goes both ways
 * @param states hashes of the latest values that each side was seen to have
 */
public record KeyHistory(Unchanged bothSides, Unchanged publisher, Pair<List<Long>> states) {
    /** A hash of row versions, and the first round that saw them. */
    public record Unchanged(long versions, int sinceRound) {
        private static final Unchanged UNSEEN = new Unchanged(0, -1);

        private Unchanged after(long now, int round) {
            return sinceRound >= 0 && now == versions ? this : new Unchanged(now, round);
        }
    }

    public static final KeyHistory EMPTY =
            new KeyHistory(Unchanged.UNSEEN, Unchanged.UNSEEN, new Pair<>(List.of(), List.of()));

    private static final int MAX_STATES = 256;

    public KeyHistory after(KeyObservation seen, int round, InFlightRule rule) {
        long both = 31 * seen.versions(Side.ONE, rule.watchesXmax(Side.ONE, seen))
                + seen.versions(Side.TWO, rule.watchesXmax(Side.TWO, seen));
        return new KeyHistory(
                bothSides.after(both, round),
                publisher.after(rule.twoWay() ? both : seen.versions(Side.ONE, false), round),
                Pair.of(side -> seen.hasSeveralRows() ? List.of() : withLatest(states.get(side), seen.state(side))));
    }

    private static List<Long> withLatest(List<Long> states, Long latest) {
        List<Long> all = new ArrayList<>(states);
        all.remove(latest);
        all.add(latest);
        return all.subList(Math.max(0, all.size() - MAX_STATES), all.size());
    }
}
