package io.pgcmp.internal.repair;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.repair.RepairBatch.PostponedGroup;
import io.pgcmp.internal.repair.RepairBatch.RepairRound;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.repair.Written;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Repairs one table in batches, and comes back to the rows that changed meanwhile or were in each other's way. */
final class TableRepair {
    private static final int MAX_ROWS = 5000;
    private static final int MAX_ROWS_UNINDEXED = 50_000;
    private static final long MIN_BYTES = 1 << 20;
    private static final long MAX_PAUSE_MILLIS = 50;

    private final RepairContext context;
    private final RunContext run;
    private final TablePlan plan;
    private final TablePreparation preparation;
    private final UnrepairedRows unrepaired;
    private final UniqueSwapGroups swaps;

    /** The tables that were compared, of which the plan's may be an inheritance child. */
    private final Pair<Table> selected;

    /** Why no row may be deleted, if that is so. */
    private final Optional<String> keepsExtraRows;

    /** Why no row may be overwritten, if that is so. */
    private final Optional<String> keepsChangedRows;

    /** Whether the table has columns of its own, which were not read on side 1 through its parent. */
    private final boolean lacksColumns;

    /** What the two rows of a key take if they are of the table's usual size. */
    private final long keyBytes;

    /** Whether each batch costs scans of the table, so that they must be few and large. */
    private final boolean scans;

    private final List<PostponedGroup> postponed = new ArrayList<>();
    private final Set<List<@Nullable String>> vanished = new HashSet<>();
    private final Set<List<@Nullable String>> uncounted = new HashSet<>();
    private Written written = Written.NONE;

    /** With a {@code parent}, this repairs one table of that one's inheritance tree. */
    TableRepair(RepairContext context, TablePlan plan, @Nullable TableRepair parent) {
        this.context = context;
        this.plan = plan;
        selected = parent != null ? parent.selected : plan.tables();
        run = context.comparison().context();
        long rowBytes = plan.size().bytes() / Math.max(1, plan.size().rows());
        keyBytes = 2 * (MemoryBudget.ROW_OVERHEAD_BYTES + rowBytes);
        preparation = retrying(sessions ->
                TablePreparation.of(sessions, plan, context.settings().apply()));
        ColumnMapping mapping = preparation.mapping();
        scans = mapping.target().index().isEmpty() || mapping.reader().scannedBytes() > 0;
        swaps = new UniqueSwapGroups(mapping, run.tempFile());
        unrepaired = parent != null
                ? parent.unrepaired
                : new UnrepairedRows(run.tempFile(), context.settings().keysOnly());
        keepsExtraRows = Optional.ofNullable(parent)
                .flatMap(above -> above.keepsExtraRows)
                .or(() -> RepairGuard.keepsExtraRows(plan, context.settings().delete()))
                .or(plan::keepsExtraRows);
        keepsChangedRows = parent != null ? parent.keepsChangedRows : RepairGuard.keepsChangedRows(plan);
        lacksColumns = parent != null
                && plan.tables().side2().columns().size()
                        > parent.plan.tables().side2().columns().size();
    }

    void run(Iterable<Difference> differences) {
        TargetTable target = preparation.mapping().target();
        // They differ only where the comparison has read inheritance children too.
        if (target.from().equals(target.table().from())) {
            repair(differences);
            return;
        }
        byChild(differences).forEach((childPlan, its) -> {
            TableRepair child = new TableRepair(context, childPlan, this);
            try {
                child.repair(its);
            } finally {
                count(child.written());
            }
        });
    }

    private Map<TablePlan, DifferenceSpool> byChild(Iterable<Difference> differences) {
        if (!plan.tables().side1().physical()) {
            throw new PgcmpException("cannot tell in which inheritance child of \"" + plan.name() + "\" a row belongs")
                    .hint("Repair the children one by one, with --table.");
        }
        ChildTableFinder finder = retrying(sessions -> new ChildTableFinder(
                sessions, plan, context.comparison().comparisonPlan().names()));
        Map<TablePlan, DifferenceSpool> byChild = new LinkedHashMap<>();
        Spool.inBatches(differences, MAX_ROWS_UNINDEXED, maxBytes(), difference -> keyBytes, batch -> {
            run.throttle().admit(plan.size().heapBytes());
            Iterator<Optional<TablePlan>> children =
                    retrying(sessions -> finder.locate(sessions, batch)).iterator();
            for (Difference difference : batch) {
                TablePlan child = children.next().orElse(null);
                if (child != null) {
                    byChild.computeIfAbsent(child, first -> new DifferenceSpool(run.tempFile()))
                            .add(difference);
                } else {
                    unrepaired.add(
                            difference,
                            "the rows under its key are not in one child table that both sides have; repair the children one by one");
                }
            }
        });
        return byChild;
    }

    private void repair(Iterable<Difference> differences) {
        RepairOrder order = new RepairOrder(plan.mode(), differences, run.tempFile(), unrepaired);
        BatchBisector bisector = new BatchBisector();
        runBatches(new RepairRound(false, true, bisector), order.keys(Difference.Kind.EXTRA));
        runBatches(new RepairRound(false, true, bisector), order.keys(Difference.Kind.CHANGED));
        runBatches(new RepairRound(false, false, bisector), swaps.groups());
        runBatches(new RepairRound(false, false, bisector), order.keys(Difference.Kind.MISSING));

        Deadline deadline = Deadline.after(
                plan.mode() == ReplicationMode.NONE
                        ? plan.runSettings().lockTimeout()
                        : plan.limits().settleTime());
        for (long rounds = 0; !postponed.isEmpty(); rounds++) {
            run.sessionPool().sleep(Duration.ofMillis(Math.min(rounds, MAX_PAUSE_MILLIS)));
            boolean last = deadline.hasPassed() || postponed.stream().noneMatch(PostponedGroup::worthWaiting);
            List<List<RepairCandidate>> again =
                    postponed.stream().map(PostponedGroup::candidates).toList();
            postponed.clear();
            runBatches(new RepairRound(last, false, new BatchBisector()), again);
        }
        if (plan.mode() != ReplicationMode.NONE && !(vanished.isEmpty() && uncounted.isEmpty())) {
            checkKeysThatAgree(differences);
        }
    }

    /**
     * A key that no longer differs may only hide its drift. The apply worker skips an update of a row that it lacks, so
     * a row that has vanished may be missing under a new key. And a twin in flight can make up for a lost copy.
     */
    private void checkKeysThatAgree(Iterable<Difference> differences) {
        DifferenceSpool toCount = new DifferenceSpool(run.tempFile());
        for (Difference difference : differences) {
            if (difference.kind() == Difference.Kind.MISSING && vanished.contains(difference.key())) {
                unrepaired.add(
                        difference.unsettled(),
                        "the row has left side 1 since, and may be missing under another key; repair again");
            } else if (uncounted.contains(difference.key())) {
                toCount.add(difference);
            }
        }
        retrying(sessions -> new Settler(run, plan, SessionSource.of(sessions, run.sessionPool()))
                        .settle(toCount, context.stalls()))
                .differences()
                .forEach(difference -> unrepaired.add(difference, "a copy of the row was in flight; repair again"));
    }

    private void runBatches(RepairRound round, Iterable<List<RepairCandidate>> groups) {
        int maxKeys =
                Math.min(scans ? MAX_ROWS_UNINDEXED : MAX_ROWS, plan.limits().maxRows());
        // Half of what a batch may hold, so that few turn out too large.
        long plannedBytes = maxBytes() / 2;
        WorkerPool.run(this::workers, failure -> {}, pool -> {
            Spool.inBatches(groups, maxKeys, plannedBytes, group -> keyBytes * group.size(), batch -> {
                pool.submit(
                        () -> MemoryBudget.run(batch, maxBytes(), (piece, budget) -> runBatch(round, piece, budget)));
            });
        });
    }

    private void runBatch(RepairRound round, List<List<RepairCandidate>> batch, MemoryBudget budget) {
        run.throttle().admit(scans ? plan.size().heapBytes() : keyBytes / 2 * batch.size());
        add(retrying(sessions -> new RepairBatch(context, this, round, sessions).run(batch, budget)));
    }

    private synchronized void add(RepairBatch.BatchResult result) {
        result.unrepaired().forEach(row -> unrepaired.add(row.difference(), row.reason()));
        result.swaps().forEach(swap -> swaps.add(swap.candidate(), swap.differences()));
        postponed.addAll(result.postponed());
        vanished.addAll(result.vanished());
        uncounted.addAll(result.uncounted());
    }

    /** A script has one, so that its batches stay in the order of their keys. */
    private int workers() {
        int workers = context.settings().apply() ? run.throttle().workers() : 1;
        return scans ? Math.min(2, workers) : workers;
    }

    /** How much of its rows a batch may hold. Those that run at once share twice --mem, since writing makes copies. */
    private long maxBytes() {
        return Math.max(MIN_BYTES, 2 * plan.limits().maxBytes() / Math.max(2, workers()));
    }

    private <T> T retrying(Function<SessionPair, T> work) {
        return context.comparison().retry().with("the repair of table \"" + plan.name() + "\"", work);
    }

    /** Why this edit must not be made to the table; null if it may. */
    @Nullable
    String refusal(KeyRepair.RowRepair row) {
        RowEdit edit = row.edit;
        return switch (edit.kind()) {
            case DELETE -> keepsExtraRows.orElse(null);
            case UPDATE, REPLACE ->
                edit.columns().isEmpty()
                        ? "only generated columns differ"
                        : keepsChangedRows
                                .or(() -> row.isOutsideFilter()
                                        ? RepairGuard.keepsUnselectedRows(plan)
                                        : Optional.empty())
                                .orElse(null);
            case INSERT ->
                lacksColumns ? "the row belongs in a child table with columns of its own; repair that table" : null;
        };
    }

    /** The other selected tables that are compared with the same table of side 2, or with one above or below it. */
    List<TablePlan> otherSources() {
        return context.comparison().comparisonPlan().plans().stream()
                .filter(other -> overlap(other.tables().side2(), selected.side2())
                        && !other.tables()
                                .side1()
                                .entry()
                                .equals(selected.side1().entry()))
                // A child that is compared beside its parent shares its rows with it on both sides.
                .filter(other ->
                        other.tables().side2().entry().equals(selected.side2().entry())
                                || !overlap(other.tables().side1(), selected.side1()))
                .toList();
    }

    private static boolean overlap(Table one, Table other) {
        return one.entry().name().equals(other.entry().name())
                || one.relation().ancestors().contains(other.entry().name())
                || other.relation().ancestors().contains(one.entry().name());
    }

    TablePreparation preparation() {
        return preparation;
    }

    UnrepairedRows unrepaired() {
        return unrepaired;
    }

    synchronized void count(Written more) {
        written = written.plus(more);
    }

    synchronized Written written() {
        return written;
    }
}
