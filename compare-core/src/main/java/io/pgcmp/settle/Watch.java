package io.pgcmp.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.compare.Lookup;
import io.pgcmp.model.Pair;
import io.pgcmp.spool.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A key that is being settled.
 *
 * @param versions a hash of both sides' row versions at the last look
 * @param since the round in which they last moved
 * @param states hashes of the latest states in which each side was seen
 */
record Watch(Lookup.Wanted wanted, long versions, int since, Pair<List<Long>> states) {
    private static final int MOST_STATES = 256;

    static final Codec<Watch> CODEC = new Codec<>() {
        @Override
        public void write(Watch watch, Codec.Bytes out) {
            out.putTexts(watch.wanted.key())
                    .putLong(watch.wanted.bytes())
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
            return new Watch(wanted, in.getLong(), (int) in.getLong(), Pair.of(side -> {
                List<Long> states = new ArrayList<>();
                for (long left = in.getLong(); left > 0; left--) {
                    states.add(in.getLong());
                }
                return states;
            }));
        }
    };

    static Watch start(Lookup.Wanted wanted) {
        return new Watch(wanted, 0, -1, new Pair<>(List.of(), List.of()));
    }

    Watch after(Look look, int round) {
        Pair<List<Long>> seen = Pair.of(side -> {
            List<Long> all = new ArrayList<>(states.get(side));
            all.remove(Long.valueOf(look.state(side)));
            all.add(look.state(side));
            return all.subList(Math.max(0, all.size() - MOST_STATES), all.size());
        });
        long now = look.versions();
        return new Watch(wanted, now, since >= 0 && now == versions ? since : round, seen);
    }

    /** A row that never rests is never equal at one time, but side 2 passes through the states that side 1 had. */
    boolean sidesMet() {
        return !Collections.disjoint(states.side1(), states.side2());
    }
}
