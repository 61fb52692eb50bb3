package io.pgcmp.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.compare.Lookup;
import io.pgcmp.compare.UnderKey;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.spool.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * A key that is being settled.
 *
 * @param kind how it differed in the scan
 * @param versions a hash of both sides' row versions at the last look
 * @param since the round in which they last moved
 * @param states hashes of the latest states in which each side was seen
 */
record Watch(Lookup.Wanted wanted, Difference.Kind kind, long versions, int since, Pair<List<Long>> states) {
    private static final int MOST_STATES = 256;

    private static final List<Difference.Kind> KINDS = List.of(Difference.Kind.values());

    static final Codec<Watch> CODEC = new Codec<>() {
        @Override
        public void write(Watch watch, Codec.Bytes out) {
            out.putTexts(watch.wanted.key())
                    .putLong(watch.wanted.bytes())
                    .putLong(KINDS.indexOf(watch.kind))
                    .putLong(watch.versions)
                    .putLong(watch.since);
            watch.states.forEach(states -> {
                out.putLong(states.size());
                states.forEach(out::putLong);
            });
        }

        @Override
        public Watch read(ByteBuffer in) {
            Lookup.Wanted wanted = new Lookup.Wanted(requireNonNull(Codec.getTexts(in)), in.getLong());
            return new Watch(wanted, KINDS.get((int) in.getLong()), in.getLong(), (int) in.getLong(), Pair.of(side -> {
                List<Long> states = new ArrayList<>();
                for (long left = in.getLong(); left > 0; left--) {
                    states.add(in.getLong());
                }
                return states;
            }));
        }
    };

    /** One for each key. The candidates under one key follow each other, with the missing or extra ones last. */
    static void startAll(Iterable<Difference> candidates, Consumer<Watch> out) {
        for (UnderKey found : UnderKey.of(candidates)) {
            out.accept(
                    new Watch(Lookup.Wanted.of(found), found.last().kind(), 0, -1, new Pair<>(List.of(), List.of())));
        }
    }

    Watch after(Look look, int round) {
        Pair<List<Long>> seen = Pair.of(side -> {
            List<Long> all = new ArrayList<>(states.get(side));
            all.remove(Long.valueOf(look.state(side)));
            all.add(look.state(side));
            return all.subList(Math.max(0, all.size() - MOST_STATES), all.size());
        });
        long now = look.versions();
        return new Watch(wanted, kind, now, since >= 0 && now == versions ? since : round, seen);
    }

    /**
     * A row that never rests is never equal at one time, but side 2 passes through the states that side 1 had. Without
     * a key a state is only a count, and one step on both sides takes a side 2 that is off by one there too.
     */
    boolean sidesMet(boolean keyless) {
        return (!keyless || states.side1().size() > 2) && !Collections.disjoint(states.side1(), states.side2());
    }

    /** Whether the look that clears this key leaves open that side 1's row has only gone to another key. */
    boolean mayHaveMoved(Look look, boolean wary) {
        return (wary && kind == Difference.Kind.MISSING)
                || (kind != Difference.Kind.EXTRA && (look.isAbsent(Side.ONE) || look.isAbsent(Side.TWO)));
    }
}
