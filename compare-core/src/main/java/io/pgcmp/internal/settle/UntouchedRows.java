package io.pgcmp.internal.settle;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.DifferenceUse;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the candidates that the scan's own snapshots prove to be drift:
 *
 * <ol>
 *   <li>Side 1's snapshot shows row 7.
 *   <li>Side 2 applies all that this snapshot shows, and takes its own, in which row 7 differs.
 *   <li>After that, row 7 has no {@code xmax} on side 1. So no later change of it can have reached side 2.
 * </ol>
 *
 * Only a repair uses this, since it reads each row again before it writes. A report needs settling's reads for its causes.
 */
public final class UntouchedRows {
    /** Settling one candidate takes about as long as scanning so many rows for an {@code xmax}. */
    private static final int ROWS_PER_CANDIDATE = 500;

    /** Locks and aborted writes leave an {@code xmax} too, so most rows of a table may have one. */
    private static final int MAX_TOUCHED = 200_000;

    private UntouchedRows() {}

    /** Call in the scan's snapshots. Returns the places of such candidates. */
    public static BitSet find(RunContext context, Session side1, ScanSnapshot scan, DifferenceSpool candidates) {
        TablePlan plan = scan.slice().plan();
        BitSet untouched = new BitSet();
        long count = candidates.counts().confirmed();
        // A standby may have yet to replay an xmax, and with two-way replication a change of side 2 may be on its way.
        if (context.settings().use() != DifferenceUse.REPAIR_ONLY
                || scan.order() != ScanSnapshot.Order.SIDE_1_FIRST
                || !plan.unique()
                || plan.replication().twoWay()
                || !plan.tables().side1().physical()
                || plan.servers().side1().inRecovery()
                || count > Integer.MAX_VALUE
                || count * ROWS_PER_CANDIDATE <= plan.size().rows()) {
            return untouched;
        }
        context.throttle().admit(plan.size().heapBytes());
        String query = "SELECT " + String.join(", ", plan.keyFields(Side.ONE)) + plan.from(Side.ONE)
                + " WHERE xmax <> '0' LIMIT " + MAX_TOUCHED;
        // A candidate whose key only has the same hash is left to settling, which does no harm.
        List<Integer> hashes = new ArrayList<>();
        side1.forEachRow(query, key -> hashes.add(key.hashCode()));
        if (hashes.size() == MAX_TOUCHED) {
            return untouched;
        }
        Set<Integer> touched = new HashSet<>(hashes);
        int place = 0;
        for (Difference row : candidates) {
            untouched.set(
                    place++, row.row1() != null && !touched.contains(row.key().hashCode()));
        }
        return untouched;
    }
}
