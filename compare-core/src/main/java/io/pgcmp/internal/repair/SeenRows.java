package io.pgcmp.internal.repair;

import io.pgcmp.internal.repair.sql.RowDigests;
import io.pgcmp.internal.text.TextTuple;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one side has under one key. If they are many, only a hash of each is held, and a second reading
 * finds those that the other side lacks.
 */
final class SeenRows {
    private static final int MAX_HELD_ROWS = 100;

    final List<TextTuple> held = new ArrayList<>(1);
    private @Nullable RowDigests hashes;
    private Map<Long, Integer> surplus = Map.of();
    private Map<Long, TextTuple> heldByHash = Map.of();

    /** Returns whether the row is held. */
    boolean add(TextTuple row, ToLongFunction<TextTuple> hash) {

        if (held.size() < MAX_HELD_ROWS) {
            return held.add(row);
        }
        hashes(hash).add(hash.applyAsLong(row));
        return false;
    }

    boolean holdsAll() {
        return hashes == null;
    }

    private RowDigests hashes(ToLongFunction<TextTuple> hash) {
        if (hashes == null) {
            hashes = new RowDigests();
            for (TextTuple row : held) {
                hashes.add(hash.applyAsLong(row));
            }
        }
        return hashes;
    }

    /** Makes ready for the second reading, and returns whether that would hold any row. */
    boolean expectSurplus(SeenRows other, ToLongFunction<TextTuple> hash) {
        surplus = hashes(hash).surplus(other.hashes(hash));
        heldByHash = new HashMap<>();
        held.clear();
        return !surplus.isEmpty();
    }

    /** Holds a row of the second reading if it is in surplus. Returns the row held that is equal to it, if any. */
    @Nullable
    TextTuple holdIfSurplus(TextTuple row, long hash) {
        if (surplus.getOrDefault(hash, 0) > 0) {
            surplus.merge(hash, -1, Integer::sum);
            held.add(row);
            heldByHash.put(hash, row);
        }
        return heldByHash.get(hash);
    }
}
