package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Method;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.TableResult;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Looks again at rows that differed earlier. Only their keys are used.
 *
 * @param stalls the LSNs at which this run has already waited for side 2 in vain
 */
public record KeyRecheck(RunContext context, Retry retry, Set<Long> stalls) {

    /** Whether the differences have keys that still mean the same rows. Without a key, that takes all the values. */
    public static boolean hasKeys(TablePlan plan, TableResult earlier) {
        Iterator<Difference> rows = earlier.differences().iterator();
        return plan.layout().hasKeysOf(earlier.layout())
                && (!rows.hasNext() || rows.next().key().size() == plan.key().size());
    }

    /**
     * The differences with their values under the plan's columns, and null for one that was not recorded. A row that
     * stays unsettled is reported with those.
     */
    static Iterable<Difference> inColumnsOf(TablePlan plan, TableResult earlier) {
        List<String> columns = plan.layout().columns();
        int[] places =
                columns.stream().mapToInt(earlier.layout().columns()::indexOf).toArray();
        int[] unknown = columns.stream().mapToInt(name -> -1).toArray();
        UnaryOperator<@Nullable List<@Nullable String>> values =
                row -> row == null ? null : TextTuple.of(row).select(row.isEmpty() ? unknown : places);
        return () -> StreamSupport.stream(earlier.differences().spliterator(), false)
                .map(each -> new Difference(
                        each.key(),
                        values.apply(each.row1()),
                        values.apply(each.row2()),
                        each.columns().stream().filter(columns::contains).toList(),
                        each.settled(),
                        each.evidence()))
                .iterator();
    }

    /** Stands for earlier differences that can be neither looked up nor listed. */
    public static Finding withoutKeys(TablePlan plan) {
        return new Finding(
                Finding.ObjectKind.TABLE,
                plan.name(),
                Finding.Severity.UNDECIDED,
                "rows differed earlier that cannot be looked up, as after a change of the table's columns, and the table has not been compared in full since",
                null);
    }

    /** What is left of the differences, with the counts of rows as they were. A failure becomes the result's error. */
    TableResult run(TablePlan plan, TableResult earlier, SliceWorker worker) {
        Stopwatch stopwatch = Stopwatch.start();
        try {
            Settler.SettleOutcome outcome = retry.repeat(
                    "table \"" + plan.name() + "\"",
                    connected -> new Settler(context, plan, worker.sessionSource(connected))
                            .settle(inColumnsOf(plan, earlier), stalls));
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
