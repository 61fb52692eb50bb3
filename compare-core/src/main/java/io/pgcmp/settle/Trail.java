package io.pgcmp.settle;

import io.pgcmp.model.Texts;
import io.pgcmp.replication.LsnSample;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row of side 1, followed from version to version until side 2 is seen to have one of them. */
final class Trail {
    /** Side 2 may be ahead, or busy with the row's twins, so one miss is not worth another pass over the table. */
    private static final int MISSES = 3;

    private static final long NOT_NOTED = Long.MAX_VALUE;

    /**
     * A version of the row.
     *
     * @param compared its compared fields, which start with the key
     * @param copies how many such rows side 1 had
     */
    record Sighting(Texts compared, long copies) {}

    private final String relation;
    private final long bytes;
    private final Set<Sighting> sightings = new LinkedHashSet<>();
    private String tid;

    /** A position in side 1's WAL that lies after the commit of the version at {@mode #tid}. */
    private long position;

    private int misses;
    private @Nullable Texts latest;

    Trail(String relation, String tid, long position, long bytes) {
        this.bytes = bytes;
        this.relation = relation;
        this.tid = tid;
        this.position = position;
    }

    /** The table or partition that holds it, as SQL. */
    String relation() {
        return relation;
    }

    /** About how much memory it takes with one version. */
    long bytes() {
        return bytes;
    }

    String tid() {
        return tid;
    }

    /** Its fields as they were last read; null if it has always moved on too quickly. */
    @Nullable
    Texts latest() {
        return latest;
    }

    Set<Sighting> sightings() {
        return sightings;
    }

    /** Returns whether that is another version than before. */
    boolean moveTo(String next) {
        boolean moved = !next.equals(tid);
        if (moved) {
            tid = next;
            position = NOT_NOTED;
            misses = 0;
        }
        return moved;
    }

    /** Keeps the latest {@code most} sightings, since a side 2 that lags shows an earlier version. */
    void saw(Texts row, Sighting sighting, int most) {
        latest = row;
        sightings.remove(sighting);
        sightings.add(sighting);
        for (Iterator<Sighting> oldest = sightings.iterator(); sightings.size() > most; oldest.remove()) {
            oldest.next();
        }
    }

    /** Call before each look at side 2. */
    void note(LsnSample reading) {
        position = position == NOT_NOTED ? reading.written() : position;
        misses += reading.applied() >= position ? 1 : 0;
    }

    /** Whether it stands still, and side 2 should have had it for some rounds. */
    boolean isOverdue() {
        return misses >= MISSES;
    }
}
