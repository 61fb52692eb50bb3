package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.io.SpoolCodec;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.model.Difference;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table's keys by the kind of their difference. Deletes go first and inserts last, so that unique values are free. */
final class RepairOrder {

    private static final SpoolCodec<List<RepairCandidate>> CODEC = new SpoolCodec<>() {
        @Override
        public void write(List<RepairCandidate> group, SpoolCodec.Bytes out) {
            out.putLong(group.size());
            for (RepairCandidate candidate : group) {
                out.putTexts(candidate.key()).putLong(candidate.differencesHash());
            }
        }

        @Override
        public List<RepairCandidate> read(ByteBuffer in) {
            RepairCandidate[] group = new RepairCandidate[(int) in.getLong()];
            for (int i = 0; i < group.length; i++) {
                group[i] = new RepairCandidate(requireNonNull(SpoolCodec.getTexts(in)), (int) in.getLong());
            }
            return List.of(group);
        }
    };

    /** The differing rows of a key are written together, and take about 2 kB of memory each. */
    static final int MAX_ROWS_PER_KEY = 200_000;

    private static final String TOO_MANY_ROWS = "more than " + MAX_ROWS_PER_KEY
            + " rows differ under its key; give a more selective --key, or copy the table";

    private final Map<Difference.Kind, Spool<List<RepairCandidate>>> byKind = new HashMap<>();

    /**
     * Uses only the differences' keys and kinds, except where time alone has settled them. A key under which too many rows
     * differ goes to {@code unrepaired} instead.
     */
    RepairOrder(ReplicationMode mode, Iterable<Difference> differences, TempFile tempFile, UnrepairedRows unrepaired) {
        Set<List<@Nullable String>> oversized = new HashSet<>();
        for (Difference.Kind kind : Difference.Kind.values()) {
            byKind.put(kind, spool(tempFile));
        }
        for (KeyDifferences found :
                KeyDifferences.of(differences, difference -> mode == ReplicationMode.BY_TIME ? hash(difference) : 0)) {
            if (Math.max(found.rows1(), found.rows2()) > MAX_ROWS_PER_KEY) {
                oversized.add(found.key());
            } else {
                keys(found.first().kind()).add(List.of(new RepairCandidate(found.key(), found.hash())));
            }
        }
        if (!oversized.isEmpty()) {
            for (Difference difference : differences) {
                if (oversized.contains(difference.key())) {
                    unrepaired.add(difference, TOO_MANY_ROWS);
                }
            }
        }
    }

    /** For groups of keys, which no batch splits. */
    static Spool<List<RepairCandidate>> spool(TempFile tempFile) {
        return new Spool<>(tempFile, CODEC);
    }

    Spool<List<RepairCandidate>> keys(Difference.Kind kind) {
        return requireNonNull(byKind.get(kind));
    }

    static int hash(List<Difference> differences) {
        return differences.stream().mapToInt(RepairOrder::hash).sum();
    }

    /** Of the rows alone: a batch that reads them again does not look for their cause. */
    private static int hash(Difference difference) {
        return Objects.hash(difference.key(), difference.row1(), difference.row2(), difference.settled());
    }
}
