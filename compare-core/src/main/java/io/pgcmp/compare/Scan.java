package io.pgcmp.compare;

import io.pgcmp.model.Difference;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.slice.Progress;
import io.pgcmp.slice.Slice;
import io.pgcmp.slice.Throttle;
import java.util.function.Consumer;

/** One slice under its snapshots: what every way of reading it needs. */
record Scan(Slice slice, Crew crew, Throttle throttle, Progress.Task progress, Consumer<Difference> found) {
    TablePlan plan() {
        return slice.plan();
    }

    Scan hashed() {
        return new Scan(
                new Slice(plan().hashed(), slice.range(), slice.share(), slice.pieces()),
                crew,
                throttle,
                progress,
                found);
    }

    /** Accounts for so many rows having been read, and waits if that was too fast. */
    void passed(long rows) {
        double share = (double) rows / (double) Math.max(1, slice.rows());
        progress.advance(share);
        throttle.admit((long) (share * (double) slice.bytes()));
    }
}
