package io.pgcmp.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.compare.UnderKey;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Texts;
import io.pgcmp.replication.ReplicationMode;
import io.pgcmp.spool.Codec;
import io.pgcmp.spool.Scratch;
import io.pgcmp.spool.Spool;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A table's keys by the kind of their difference. Deletes go first and inserts last, so that unique values are free. */
final class Order {
    /**
     * A key to be mended.
     *
     * @param seen a hash of the differences that were found under it
     */
    record Candidate(Texts key, int seen) {}

    private static final Codec<List<Candidate>> CODEC = new Codec<>() {
        @Override
        public void write(List<Candidate> group, Codec.Bytes out) {
            out.putLong(group.size());
            for (Candidate candidate : group) {
                out.putTexts(candidate.key).putLong(candidate.seen);
            }
        }

        @Override
        public List<Candidate> read(ByteBuffer in) {
            Candidate[] group = new Candidate[(int) in.getLong()];
            for (int i = 0; i < group.length; i++) {
                group[i] = new Candidate(requireNonNull(Codec.getTexts(in)), (int) in.getLong());
            }
            return List.of(group);
        }
    };

    private final Map<Difference.Kind, Spool<List<Candidate>>> byKind = new HashMap<>();

    /** Uses only the differences' keys and kinds, except where time alone has settled them. */
    Order(ReplicationMode mode, Iterable<Difference> differences, Scratch scratch) {
        for (Difference.Kind kind : Difference.Kind.values()) {
            byKind.put(kind, spool(scratch));
        }
        for (UnderKey found :
                UnderKey.of(differences, difference -> mode == ReplicationMode.BY_TIME ? difference.hashCode() : 0)) {
            keys(found.first().kind()).add(List.of(new Candidate(found.key(), found.hash())));
        }
    }

    /** For groups of keys, which no batch splits. */
    static Spool<List<Candidate>> spool(Scratch scratch) {
        return new Spool<>(scratch, CODEC);
    }

    Spool<List<Candidate>> keys(Difference.Kind kind) {
        return requireNonNull(byKind.get(kind));
    }

    static int hash(List<Difference> differences) {
        return differences.stream().mapToInt(Difference::hashCode).sum();
    }
}
