package io.pgcmp.internal.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.SpoolCodec;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.recheck.KeyObservation;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * A key that is being settled.
 *
 * @param kind how it differed in the scan
 * @param both both sides' row versions
 * @param written the row versions of the side or sides that are written to
 * @param states hashes of the latest states in which each side was seen
 */
record PendingKey(
        KeyReader.SizedKey wanted, Difference.Kind kind, Stillness both, Stillness written, Pair<List<Long>> states) {
    /** A hash of row versions at the last look, and the round in which they last moved. */
    record Stillness(long versions, int since) {
        static final Stillness UNSEEN = new Stillness(0, -1);

        Stillness after(long now, int round) {
            return since >= 0 && now == versions ? this : new Stillness(now, round);
        }
    }

    private static final int MAX_STATES = 256;

    private static final List<Difference.Kind> KINDS = List.of(Difference.Kind.values());

    static final SpoolCodec<PendingKey> CODEC = new SpoolCodec<>() {
        @Override
        public void write(PendingKey watch, SpoolCodec.Bytes out) {
            out.putTexts(watch.wanted.key())
                    .putLong(watch.wanted.bytes())
                    .putLong(KINDS.indexOf(watch.kind))
                    .putLong(watch.both.versions)
                    .putLong(watch.both.since)
                    .putLong(watch.written.versions)
                    .putLong(watch.written.since);
            watch.states.forEach(states -> {
                out.putLong(states.size());
                states.forEach(out::putLong);
            });
        }

        @Override
        public PendingKey read(ByteBuffer in) {
            KeyReader.SizedKey wanted = new KeyReader.SizedKey(requireNonNull(SpoolCodec.getTexts(in)), in.getLong());
            Difference.Kind kind = KINDS.get((int) in.getLong());
            Stillness both = new Stillness(in.getLong(), (int) in.getLong());
            Stillness written = new Stillness(in.getLong(), (int) in.getLong());
            return new PendingKey(wanted, kind, both, written, Pair.of(side -> {
                List<Long> states = new ArrayList<>();
                for (long left = in.getLong(); left > 0; left--) {
                    states.add(in.getLong());
                }
                return states;
            }));
        }
    };

    /** One for each key. The candidates under one key follow each other, with the missing or extra ones last. */
    static void startAll(Iterable<Difference> candidates, Consumer<PendingKey> out) {
        for (KeyDifferences found : KeyDifferences.of(candidates)) {
            out.accept(new PendingKey(
                    KeyReader.SizedKey.of(found),
                    found.last().kind(),
                    Stillness.UNSEEN,
                    Stillness.UNSEEN,
                    new Pair<>(List.of(), List.of())));
        }
    }

    PendingKey after(KeyObservation look, int round, boolean twoWay) {
        Pair<List<Long>> seen = Pair.of(side -> {
            if (look.hasSeveralRows()) {
                return List.of();
            }
            List<Long> all = new ArrayList<>(states.get(side));
            all.remove(Long.valueOf(look.state(side)));
            all.add(look.state(side));
            return all.subList(Math.max(0, all.size() - MAX_STATES), all.size());
        });
        long now = look.versions(twoWay);
        return new PendingKey(
                wanted, kind, both.after(now, round), written.after(twoWay ? now : look.versions1(), round), seen);
    }

    /**
     * A row that never rests is never equal at one time, but side 2 passes through the states that side 1 had. Without
     * a unique key, one step takes a side 2 that is a copy off there too. So there it must be one row that both sides
     * have been seen to change.
     */
    boolean sidesMet(boolean unique) {
        return (unique || states.both(seen -> seen.size() > 2))
                && !Collections.disjoint(states.side1(), states.side2());
    }

    /** Whether the look that clears this key leaves open that its row has only gone to another key. */
    boolean mayHaveMoved(KeyObservation look, boolean wary, boolean twoWay) {
        return (twoWay || kind != Difference.Kind.EXTRA)
                && ((wary && kind != Difference.Kind.CHANGED) || look.isAbsent(Side.ONE) || look.isAbsent(Side.TWO));
    }
}
