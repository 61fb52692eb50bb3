package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.digest.SmallTableDigest;
import io.pgcmp.internal.settle.CatchUpWait;
import io.pgcmp.internal.settle.OverlappingWrites;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compares many small tables in one round trip. It can only show that a table matches; the others go one by one. */
record SmallTableBatch(RunContext context, Retry retry, CatchUpWait catchUp) {
    /** Returns the results of those that match. */
    Map<Slice, TableResult> run(List<Slice> slices) {
        context.throttle().awaitRoom();
        Map<Slice, TableResult> matched = new HashMap<>();
        try {
            context.throttle().admit(slices.stream().mapToLong(Slice::bytes).sum());
            Stopwatch stopwatch = Stopwatch.start();
            long[] rows = retry.with(
                    "small tables",
                    sessions -> countMatchingRows(
                            sessions, slices.stream().map(Slice::plan).toList()));
            Duration each = Duration.ofNanos(stopwatch.elapsed().toNanos() / slices.size());
            for (int i = 0; i < rows.length; i++) {
                if (rows[i] >= 0) {
                    Counts counts = Counts.ofRows(rows[i], rows[i]);
                    matched.put(
                            slices.get(i),
                            slices.get(i).plan().result(Method.DIGEST, counts, each, List.of(), List.of()));
                }
            }
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning(); // Otherwise, comparing them one by one shows which failed.
        }
        return matched;
    }

    /** Negative for a table that differs, or that was written to meanwhile, since then only settling can tell. */
    private long[] countMatchingRows(SessionPair sessions, List<TablePlan> plans) {
        List<TablePlan> logical =
                plans.stream().filter(TablePlan::isLogicalReplica).toList();
        List<String> before = OverlappingWrites.stamps(sessions, logical);
        long[] rows = SmallTableDigest.run(sessions, plans);
        catchUp.awaitAll(sessions, logical).forEach(behind -> rows[plans.indexOf(behind)] = -1);
        List<String> after = OverlappingWrites.stamps(sessions, logical);
        for (int i = 0; i < logical.size(); i++) {
            if (!before.get(i).equals(after.get(i))) {
                rows[plans.indexOf(logical.get(i))] = -1;
            }
        }
        return rows;
    }
}
