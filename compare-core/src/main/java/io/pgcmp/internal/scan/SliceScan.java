package io.pgcmp.internal.scan;

import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Difference;
import java.util.function.Consumer;

/** One slice under its snapshots: what every way of reading it needs. */
public record SliceScan(
        Slice slice,
        ParallelScan parallelScan,
        Throttle throttle,
        ScanProgress.Task progress,
        Consumer<Difference> found) {
    public TablePlan plan() {
        return slice.plan();
    }

    public SessionPair leader() {
        return parallelScan.leader();
    }

    SliceScan hashed() {
        Slice hashed =
                new Slice(plan().hashed(), slice.range(), slice.hashClass(), slice.pieces(), false, slice.pages());
        return new SliceScan(hashed, parallelScan, throttle, progress, found);
    }

    /** Accounts for so many rows having been read, and waits if that was too fast. */
    public void passed(long rows) {
        double fraction = (double) rows / (double) Math.max(1, slice.rows());
        progress.advance(fraction);
        throttle.admit((long) (fraction * (double) slice.bytes()));
    }
}
