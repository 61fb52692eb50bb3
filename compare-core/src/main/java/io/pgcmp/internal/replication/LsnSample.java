package io.pgcmp.internal.replication;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far replication of one table had come at one time. LSNs are those of the side that publishes, as bytes of WAL.
 *
 * @param written -1 where the server does not tell
 * @param applied -1 where it is not known; the greatest number where there is nothing to wait for
 * @param received no change that the subscriber shows lies beyond this
 * @param writers the publisher's transactions that may have written to the table and have not ended
 * @param committing those of them that are not known to be idle, and so may have committed unseen
 * @param troubles why a side may be behind
 * @param back the same from side 2 to side 1, where side 1 subscribes to it
 */
public record LsnSample(
        long written,
        long applied,
        long received,
        List<String> writers,
        List<String> committing,
        List<String> troubles,
        @Nullable LsnSample back) {

    /** The same, as if no more than this had been written. */
    public LsnSample upTo(long lsn) {
        return new LsnSample(Math.min(written, lsn), applied, received, writers, committing, troubles, back);
    }

    /**
     * Whether all that had been written at the earlier sample has now been delivered. On the way back, side 1 can show a
     * commit that side 2 does not show yet, so those that were under way must also have ended.
     */
    public boolean hasDelivered(LsnSample earlier) {
        return applied >= Math.max(0, earlier.written)
                && (back == null
                        || earlier.back == null
                        || (back.hasDelivered(earlier.back)
                                && Collections.disjoint(earlier.back.committing, back.writers)));
    }
}
