package io.pgcmp.internal.settle;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.DifferenceUse;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
    private UntouchedRows() {}

    /** Call in the scan's snapshots. Returns the places of such candidates. */
    public static BitSet find(RunContext context, Session side1, ScanSnapshot scan, DifferenceSpool candidates) {
        TablePlan plan = scan.slice().plan();
        BitSet untouched = new BitSet();
        // A standby may have yet to replay an xmax, and with two-way replication a change of side 2 may be on its way.
        if (context.settings().use() != DifferenceUse.REPAIR_ONLY
                || scan.order() != ScanSnapshot.Order.SIDE_1_FIRST
                || !plan.unique()
                || plan.replication().twoWay()
                || !plan.tables().side1().physical()
                || plan.servers().side1().inRecovery()
                || candidates.counts().confirmed() > Integer.MAX_VALUE) {
            return untouched;
        }
        KeyReader reader = new KeyReader(plan);
        List<String> fields = new ArrayList<>(plan.keyFields(Side.ONE));
        fields.add("xmax");
        AtomicInteger place = new AtomicInteger();

        reader.inBatches(
                candidates,
                row -> KeyReader.SizedKey.of(new KeyDifferences(row, row, 1, 0, 0))
                        .bytes(),
                (batch, budget) -> {
                    context.throttle().admit(reader.scannedBytes());
                    Set<List<@Nullable String>> keys =
                            batch.stream().map(Difference::key).collect(Collectors.toSet());
                    Map<TextTuple, Boolean> found = new HashMap<>();
                    // Only a corrupt index gives two rows, and those are left to settling.
                    reader.readFields(
                            side1,
                            keys,
                            fields,
                            (row, selected) -> found.merge(
                                    reader.rows().key(row),
                                    "0".equals(row.get(fields.size() - 1)),
                                    (one, other) -> false));
                    for (Difference row : batch) {
                        untouched.set(place.getAndIncrement(), found.getOrDefault(row.key(), false));
                    }
                });
        return untouched;
    }
}
