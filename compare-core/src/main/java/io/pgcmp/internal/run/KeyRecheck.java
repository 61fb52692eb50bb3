package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.TableResult;
import java.util.Set;

/**
 * Looks again at rows that differed earlier. Only their keys are used.
 *
 * @param stalls the LSNs at which this run has already waited for side 2 in vain
 */
record KeyRecheck(RunContext context, Retry retry, Set<Long> stalls) {

    /** What is left of the differences, with the counts of rows as they were. A failure becomes the result's error. */
    TableResult run(TablePlan plan, TableResult earlier, SliceWorker worker) {
        Stopwatch stopwatch = Stopwatch.start();
        try {
            Settler.SettleOutcome outcome = retry.repeat(
                    "table \"" + plan.name() + "\"",
                    connected -> new Settler(context, plan, worker.sessionSource(connected))
                            .settle(earlier.differences(), stalls));
            DifferenceSpool left = outcome.differences();
            Counts counts = Counts.ofRows(
                            earlier.counts().rows1(), earlier.counts().rows2())
                    .plus(left.counts());
            return plan.result(Method.BLOCKS, counts, stopwatch.elapsed(), outcome.notes(), left.finish());
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            return TableFailure.of(plan, e);
        }
    }
}
