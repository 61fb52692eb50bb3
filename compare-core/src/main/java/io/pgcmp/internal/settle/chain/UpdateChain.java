package io.pgcmp.internal.settle.chain;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.TimedLsnSample;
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
    /** The other side may be ahead, so one miss is not worth another scan of the table. */
    private static final int MAX_MISSES = 3;

    /** A row that has been updated so often may never stay unchanged until the other side has caught up. */
    private static final int MOVES_OF_A_BUSY_ROW = 3;

    /**
     * A version of the row that has been read.
     *
     * @param compared its compared fields, which start with the key
     * @param copies how many rows had these values
     * @param writers a hash of the transactions that wrote them
     * @param oneWriter whether a single transaction wrote them all
     */
    record SeenVersion(TextTuple compared, long copies, String writers, boolean oneWriter) {}

    private final String relation;
    private final long bytes;
    private final Map<TextTuple, SeenVersion> versions = new LinkedHashMap<>();
    private String tid;
    private @Nullable TextTuple latestRow;
    private @Nullable SeenVersion latestVersion;

    /** A sample taken after the version at {@link #tid} was committed. */
    private @Nullable TimedLsnSample since;

    /** A sample taken after its twins were committed too. */
    private @Nullable TimedLsnSample twinsSince;

    private boolean countable;

    /** How often the other side has been read since it should have had this version. */
    private int misses;

    private int moves;
    private boolean awaitsApply;
    private boolean arrived;

    /** Whether another row may have had its key, so that the other side's row under that key need not be this one. */
    private boolean keyIsAmbiguous;

    /**
     * Starts at one version of a row.
     *
     * @param awaitsApply whether it may be a lost row that has taken the key of an equal one, which the other side shows
     *     until it has caught up. Once it has arrived, it is not lost, so its later versions need not wait
     */
    UpdateChain(String relation, String tid, TimedLsnSample since, long bytes, boolean awaitsApply) {
        this.bytes = bytes;
        this.awaitsApply = awaitsApply;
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

    /** Its fields as they were last read; null if it has always been updated again before it could be read. */
    @Nullable
    TextTuple latestRow() {
        return latestRow;
    }

    Set<TextTuple> seenValues() {
        return versions.keySet();
    }

    /** Returns whether that is another version than before. */
    boolean moveTo(String next) {
        boolean moved = !next.equals(tid);
        if (moved) {
            tid = next;
            moves++;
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

    /** Keeps the latest {@code maxVersions}, since a side that lags shows an earlier one. */
    void addVersion(TextTuple row, SeenVersion version, boolean sameUniqueKey, int maxVersions) {
        keyIsAmbiguous |= !sameUniqueKey;
        if (latestVersion != null && !version.equals(latestVersion)) {
            startOver();
            arrived &= !keyIsAmbiguous || version.compared.equals(latestVersion.compared);
        }
        latestRow = row;
        latestVersion = version;
        versions.remove(version.compared);
        versions.put(version.compared, version);
        for (Iterator<TextTuple> oldest = seenValues().iterator(); versions.size() > maxVersions; oldest.remove()) {
            oldest.next();
        }
    }

    /**
     * Call between rounds.
     *
     * @param afterRead a sample taken after the row was last read
     * @param now one taken before the other side is read again
     */
    void addSamples(InFlightRule rule, TimedLsnSample afterRead, TimedLsnSample now) {
        since = since == null ? afterRead : since;
        twinsSince = twinsSince == null && latestVersion != null ? afterRead : twinsSince;
        countable = twinsSince != null && rule.allowsCounting(twinsSince, now);
        misses += rule.isApplied(since, now) ? 1 : 0;
    }

    /**
     * Looks for one of the row's versions among the other side's rows, each of which can stand for one chain only. A
     * count that changes proves nothing, so twins must stay unchanged, unless each update writes all of them at once.
     * Rows whose keys are ambiguous must all be found in the same round:
     *
     * <ol>
     *   <li>Side 1 has rows 7 and 8. Side 2 has lost one of them, and shows the other as 7.
     *   <li>The rows exchange their values, and side 2 shows its one row as 8.
     *   <li>Each of the two has now been seen on side 2.
     * </ol>
     *
     * @param shown how many copies the other side has of each version
     * @param claimed how many of them stand for other chains
     * @param countsAreExact whether the other side cannot have a twin that is newer than the versions' counts
     */
    void claim(Map<TextTuple, Long> shown, Map<TextTuple, Long> claimed, boolean countsAreExact) {
        boolean hadArrived = arrived;
        arrived &= !keyIsAmbiguous;
        boolean mayBeStale = awaitsApply && moves < MOVES_OF_A_BUSY_ROW;
        List<SeenVersion> all = new ArrayList<>(versions.values());
        for (int i = all.size() - 1; i >= 0; i--) {
            SeenVersion version = all.get(i);
            long copies = requireNonNull(shown.get(version.compared));
            boolean latest = version.equals(latestVersion);
            boolean counted = (version.oneWriter && keepsChanging())
                    || (countsAreExact && (version.copies == 1 || (countable && latest)));
            // Once the other side has caught up, a row there that equals an earlier version is another row.
            boolean proves = counted && copies >= version.copies && (misses > 0 ? latest : !mayBeStale);
            if ((proves || hadArrived) && claimed.getOrDefault(version.compared, 0L) < copies) {
                claimed.merge(version.compared, 1L, Long::sum);
                arrived = true;
                awaitsApply = false;
                misses = 0;
                return;
            }
        }
    }

    /** Whether the other side has been seen to have the row. */
    boolean hasArrived() {
        return arrived;
    }

    boolean keepsChanging() {
        return versions.size() > 2;
    }

    boolean awaitsCount() {
        return !arrived && latestVersion != null && latestVersion.copies > 1;
    }

    /** Whether it is unchanged, and the other side should have had it for some rounds. */
    boolean isOverdue() {
        return !arrived && misses >= MAX_MISSES;
    }
}
