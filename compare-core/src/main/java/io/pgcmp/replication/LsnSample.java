package io.pgcmp.replication;

import java.util.List;

/**
 * How far replication of one table had come at one time. LSNs are side 1's, as bytes of WAL.
 *
 * @param applied -1 where it is not known, or the table is still being copied
 * @param received no change that side 2 shows lies beyond this
 * @param writers the transactions on side 1 that may have written to the table and have not ended
 * @param committing those of them that are not known to be idle, and so may have committed unseen
 * @param troubles why side 2 may be behind
 */
public record LsnSample(
        long written,
        long applied,
        long received,
        List<String> writers,
        List<String> committing,
        List<String> troubles) {

    /** Whether all that had been written at the earlier sample has now been delivered, as far as LSNs tell. */
    public boolean hasDelivered(LsnSample earlier) {
        return applied >= earlier.written;
    }
}
