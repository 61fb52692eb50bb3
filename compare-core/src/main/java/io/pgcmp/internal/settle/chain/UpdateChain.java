package io.pgcmp.internal.settle.chain;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.settle.TimedLsnSample;
import io.pgcmp.internal.text.TextTuple;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row, followed from version to version until the other side is seen to have one of them. */
final class UpdateChain {
    /** The other side may be ahead, so one miss is not worth another pass over the table. */
    private static final int MISSES = 3;

    /**
     * A version of the row.
     *
     * @param compared its compared fields, which start with the key
     * @param copies how many such rows there were
     * @param writers a hash of the transactions that wrote them
     * @param together whether that was one transaction
     */
    record Sighting(TextTuple compared, long copies, String writers, boolean together) {}

    private final String relation;
    private final long bytes;
    private final Map<TextTuple, Sighting> sightings = new LinkedHashMap<>();
    private String tid;
    private @Nullable TextTuple latest;
    private @Nullable Sighting present;

    /** A mark that lies after the commit of the version at {@link #tid}. */
    private @Nullable TimedLsnSample since;

    /** One that also lies after the commits of its twins. */
    private @Nullable TimedLsnSample twinsSince;

    private boolean countable;
    private int misses;
    private boolean arrived;

    /** Whether another row may have had its key, so that the other side's row under that key need not be this one. */
    private boolean mistakable;

    UpdateChain(String relation, String tid, TimedLsnSample since, long bytes) {
        this.bytes = bytes;
        this.relation = relation;
        this.tid = tid;
        this.since = since;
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
    TextTuple latest() {
        return latest;
    }

    Set<TextTuple> sighted() {
        return sightings.keySet();
    }

    /** Returns whether that is another version than before. */
    boolean moveTo(String next) {
        boolean moved = !next.equals(tid);
        if (moved) {
            tid = next;
            startOver();
        }
        return moved;
    }

    private void startOver() {
        since = null;
        twinsSince = null;
        countable = false;
        misses = 0;
    }

    /** Keeps the latest {@code most} sightings, since a side that lags shows an earlier version. */
    void saw(TextTuple row, Sighting sighting, boolean sameUniqueKey, int most) {
        mistakable |= !sameUniqueKey;
        if (present != null && !sighting.equals(present)) {
            startOver();
            arrived &= !mistakable || sighting.compared.equals(present.compared);
        }
        latest = row;
        present = sighting;
        sightings.remove(sighting.compared);
        sightings.put(sighting.compared, sighting);
        for (Iterator<TextTuple> oldest = sighted().iterator(); sightings.size() > most; oldest.remove()) {
            oldest.next();
        }
    }

    /** Call after each look at the row. */
    void noteRead(TimedLsnSample mark) {
        since = since == null ? mark : since;
        twinsSince = twinsSince == null && present != null ? mark : twinsSince;
    }

    /** Call before each look at the other side. */
    void noteDelivery(TimedLsnSample mark) {
        countable = twinsSince != null && mark.allowsCounting(twinsSince);
        misses += since != null && mark.confirms(since) ? 1 : 0;
    }

    /**
     * Looks for the row among those of the other side, each of which can stand for one trail only. A count that moves
     * proves nothing, so twins must stand still, unless they are all written together again and again.
     *
     * @param shown how many copies the other side has of each sighting
     * @param taken how many of them stand for other trails
     * @param exact whether no twin can have reached the other side that the sightings do not count
     */
    void claim(Map<TextTuple, Long> shown, Map<TextTuple, Long> taken, boolean exact) {
        List<Sighting> all = new ArrayList<>(sightings.values());
        for (int i = all.size() - 1; i >= 0; i--) {
            Sighting each = all.get(i);
            long copies = requireNonNull(shown.get(each.compared));
            boolean proves = (each.together && isRestless())
                    || (exact && (each.copies == 1 || (countable && each.equals(present))));
            if ((proves || arrived) && copies >= each.copies && taken.getOrDefault(each.compared, 0L) < copies) {
                taken.merge(each.compared, 1L, Long::sum);
                arrived = true;
                return;
            }
        }
    }

    boolean hasArrived() {
        return arrived;
    }

    boolean isRestless() {
        return sightings.size() > 2;
    }

    boolean awaitsCount() {
        return !arrived && present != null && present.copies > 1;
    }

    /** Whether it stands still, and the other side should have had it for some rounds. */
    boolean isOverdue() {
        return !arrived && misses >= MISSES;
    }
}
