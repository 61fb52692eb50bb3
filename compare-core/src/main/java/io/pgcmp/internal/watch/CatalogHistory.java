package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Side;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the readings of the catalogs have shown of one table. A change is decoded under the names of its own time, and
 * renaming a schema or an enum label waits for no writer:
 *
 * <ol>
 *   <li>T writes to {@code s.t}.
 *   <li>The schema is renamed to {@code x}. We compare {@code x.t} in full, and do not see T.
 *   <li>T commits, and the stream names {@code s.t}, which is another table by now, or none.
 * </ol>
 *
 * So a full comparison waits for the writers that were open when the table's present definition was first seen.
 */
final class CatalogHistory {
    private final Map<Side, StoredTable> latest = new EnumMap<>(Side.class);
    private final Map<Side, Set<String>> earlierWriters = new EnumMap<>(Side.class);

    /** Returns whether the table has been altered since that side's last reading. */
    boolean add(Side side, StoredTable now) {
        StoredTable before = latest.put(side, now);
        if (before != null && before.version().equals(now.version())) {
            requireNonNull(earlierWriters.get(side)).retainAll(now.writers());
            return false;
        }
        earlierWriters.put(side, new HashSet<>(now.writers()));
        return before != null;
    }

    boolean hasEarlierWriters() {
        return earlierWriters.values().stream().anyMatch(writers -> !writers.isEmpty());
    }

    /** Whether the last reading showed all these OIDs as the table or its partitions. */
    boolean knows(Side side, List<Long> relations) {
        StoredTable stored = latest.get(side);
        return stored != null && Set.copyOf(stored.oids()).containsAll(relations);
    }
}
