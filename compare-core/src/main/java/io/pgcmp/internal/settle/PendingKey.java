package io.pgcmp.internal.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.SpoolCodec;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.recheck.KeyHistory;
import io.pgcmp.internal.recheck.KeyReader.SizedKey;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A key that has no verdict yet.
 *
 * @param kind how it differed in the scan
 * @param scannedRow a hash of the row that the scan found on side 1
 */
record PendingKey(SizedKey sized, Difference.Kind kind, int scannedRow, KeyHistory history) {
    private static final List<Difference.Kind> KINDS = List.of(Difference.Kind.values());

    static final SpoolCodec<PendingKey> CODEC = new SpoolCodec<>() {
        @Override
        public void write(PendingKey key, SpoolCodec.Bytes out) {
            out.putTexts(key.sized.key()).putLong(key.sized.bytes()).putLong(KINDS.indexOf(key.kind));
            out.putLong(key.scannedRow).putLong(key.history.versions()).putLong(key.history.unchangedSince());
            key.history.states().forEach(states -> {
                out.putLong(states.size());
                states.forEach(out::putLong);
            });
        }

        @Override
        public PendingKey read(ByteBuffer in) {
            SizedKey sized = new SizedKey(requireNonNull(SpoolCodec.getTexts(in)), in.getLong());
            Difference.Kind kind = KINDS.get((int) in.getLong());
            int scannedRow = (int) in.getLong();
            long versions = in.getLong();
            int unchangedSince = (int) in.getLong();
            Pair<List<Long>> states = Pair.of(side -> {
                Long[] hashes = new Long[(int) in.getLong()];
                Arrays.setAll(hashes, place -> in.getLong());
                return List.of(hashes);
            });
            return new PendingKey(sized, kind, scannedRow, new KeyHistory(versions, unchangedSince, states));
        }
    };

    /** Of the candidates under one key, the missing or extra ones come last. */
    static PendingKey of(KeyDifferences candidates) {
        Difference last = candidates.last();
        return new PendingKey(SizedKey.of(candidates), last.kind(), Objects.hashCode(last.row1()), KeyHistory.EMPTY);
    }

    PendingKey with(KeyHistory later) {
        return new PendingKey(sized, kind, scannedRow, later);
    }
}
