package io.pgcmp.internal.repair;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.model.Difference;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.repair.Written;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Repairs one table in batches, and comes back to the rows that moved or were in each other's way. */
final class TableRepair {
    private static final int MAX_ROWS = 5000;

    private static final int MAX_ROWS_UNINDEXED = 50_000;

    private static final long MIN_BYTES = 1 << 20;
    private static final Duration MAX_PAUSE = Duration.ofMillis(50);

    /** What the tables of one repair share. */
    record Context(
            ComparisonRun comparison,
            RepairSettings settings,
            RepairGuard topology,
            RepairWriter writer,
            Set<Long> stalls) {}

    final Context context;
    final TablePreparation preparation;
    final InFlightGuard inFlightGuard;
    final UnrepairedRows unrepaired;
    final Optional<String> keepsExtraRows;

    /** Whether the table has columns of its own, which were not read on side 1 through its parent. */
    final boolean lacksColumns;

    /** The keys under which neither side has a row any more. */
    final Set<List<@Nullable String>> vanished = ConcurrentHashMap.newKeySet();

    private final TablePlan plan;
    private final RunContext workplace;

    /** What the two rows of a key take if they are of the table's usual size. */
    private final long keyBytes;

    /** Whether each batch costs scans of the table, so that they must be few and large. */
    private final boolean scans;

    private Written written = Written.NONE;

    TableRepair(Context context, TablePlan plan) {
        this(context, plan, null);
    }

    /** With a {@code parent}, this repairs one table of that one's inheritance tree. */
    private TableRepair(Context context, TablePlan plan, @Nullable TableRepair parent) {
        this.context = context;
        this.plan = plan;
        workplace = context.comparison.context();
        keyBytes = 2
                * (MemoryBudget.ROW_OVERHEAD_BYTES
                        + plan.size().bytes() / Math.max(1, plan.size().rows()));
        preparation = context.comparison
                .retry()
                .with(what(), sessions -> TablePreparation.of(sessions, plan, context.settings.apply()));
        scans = preparation.mapping().target().index().isEmpty()
                || preparation.mapping().lookup().scannedBytes() > 0;
        inFlightGuard = new InFlightGuard(preparation.mapping(), workplace.sessionPool(), context.stalls);
        unrepaired = parent != null
                ? parent.unrepaired
                : new UnrepairedRows(workplace.tempFile(), context.settings.keysOnly());
        keepsExtraRows = Optional.ofNullable(parent)
                .flatMap(above -> above.keepsExtraRows)
                .or(() -> context.topology.keepsExtraRows(plan, context.settings))
                .or(plan::keepsExtraRows);
        lacksColumns = parent != null
                && plan.tables().side2().columns().size()
                        > parent.plan.tables().side2().columns().size();
    }

    void run(Iterable<Difference> differences) {
        TargetTable target = preparation.mapping().target();
        // They differ only where the comparison has read inheritance children too.
        if (target.from().equals(target.table().from())) {
            rowRepair(differences);
            return;
        }
        byChild(differences).forEach((member, its) -> {
            TableRepair repair = new TableRepair(context, member, this);
            try {
                repair.rowRepair(its);
            } finally {
                count(repair.written());
            }
        });
    }

    private Map<TablePlan, DifferenceSpool> byChild(Iterable<Difference> differences) {
        if (!plan.tables().side1().physical()) {
            throw new PgcmpException("cannot tell in which inheritance child of \"" + plan.name() + "\" a row belongs")
                    .hint("Repair the children one by one, with --table.");
        }
        Retry retry = context.comparison.retry();
        ChildTableFinder tree = retry.with(what(), sessions -> new ChildTableFinder(sessions, plan));
        Map<TablePlan, DifferenceSpool> byChild = new LinkedHashMap<>();
        Spool.inBatches(differences, MAX_ROWS_UNINDEXED, maxBytes(), difference -> keyBytes, batch -> {
            workplace.throttle().admit(plan.size().heapBytes());
            Iterator<Optional<TablePlan>> members =
                    retry.with(what(), sessions -> tree.locate(sessions, batch)).iterator();
            batch.forEach(
                    difference -> members.next()
                            .ifPresentOrElse(
                                    member -> byChild.computeIfAbsent(
                                                    member, first -> new DifferenceSpool(workplace.tempFile()))
                                            .add(difference),
                                    () -> unrepaired.add(
                                            difference,
                                            "the rows under its key are not in one child table that both sides have; repair the children one by one")));
        });
        return byChild;
    }

    private void rowRepair(Iterable<Difference> differences) {
        RepairOrder order = new RepairOrder(plan.mode(), differences, workplace.tempFile());
        UniqueSwapGroups exchanges = new UniqueSwapGroups(preparation.mapping(), workplace.tempFile());
        Round round = new Round(false);
        round.gathering = exchanges;
        run(round, order.keys(Difference.Kind.EXTRA));
        run(round, order.keys(Difference.Kind.CHANGED));
        round.gathering = null;
        run(round, exchanges.groups());
        run(round, order.keys(Difference.Kind.MISSING));

        Duration patience = plan.mode() == ReplicationMode.NONE
                ? plan.runSettings().lockTimeout()
                : plan.limits().settleTime();
        Deadline deadline = Deadline.after(patience);
        for (long rounds = 0; !round.again.isEmpty(); rounds++) {
            workplace.sessionPool().sleep(Duration.ofMillis(Math.min(rounds, MAX_PAUSE.toMillis())));
            Round next = new Round(!round.worthWaiting || deadline.hasPassed());
            run(next, round.again);
            round = next;
        }
        if (plan.mode() != ReplicationMode.NONE && !vanished.isEmpty()) {
            doubtVanished(differences);
        }
    }

    /** The apply worker skips an update of a row that it lacks, so one that got a new key is missing under that. */
    private void doubtVanished(Iterable<Difference> differences) {
        for (Difference difference : differences) {
            if (difference.kind() == Difference.Kind.MISSING && vanished.contains(difference.key())) {
                unrepaired.add(
                        difference.unsettled(),
                        "the row has left side 1 since, and may be missing under another key; repair again");
            }
        }
    }

    /** One go through some groups. In the last, whatever cannot be written is given up. */
    static final class Round {
        final boolean last;
        final BatchBisector bisector = new BatchBisector();
        final List<List<RepairOrder.Candidate>> again = new ArrayList<>();
        boolean worthWaiting;

        /** Where to leave the rows that exchange values, which can be grouped only once all of them have been seen. */
        @Nullable
        UniqueSwapGroups gathering;

        Round(boolean last) {
            this.last = last;
        }
    }

    private void run(Round round, Iterable<List<RepairOrder.Candidate>> groups) {
        int most = Math.min(scans ? MAX_ROWS_UNINDEXED : MAX_ROWS, plan.limits().maxRows());
        WorkerPool.run(this::lanes, failure -> {}, workers -> {
            // Half of what a batch may hold, so that few turn out too large.
            Spool.inBatches(
                    groups,
                    most,
                    maxBytes() / 2,
                    group -> keyBytes * group.size(),
                    batch -> workers.submit(() ->
                            MemoryBudget.run(batch, maxBytes(), (piece, budget) -> attempt(round, piece, budget))));
        });
    }

    /** A script's batches stay in the order of their keys. */
    private int lanes() {
        int workers = context.settings.apply() ? workplace.throttle().workers() : 1;
        return scans ? Math.min(2, workers) : workers;
    }

    private void attempt(Round round, List<List<RepairOrder.Candidate>> batch, MemoryBudget budget) {
        workplace.throttle().admit(scans ? plan.size().heapBytes() : keyBytes / 2 * batch.size());
        context.comparison
                .retry()
                .with(what(), sessions -> new RepairBatch(this, round, sessions).run(batch, budget))
                .run();
    }

    /** How much of its rows a batch may hold. Those that run at once share twice --mem, since writing makes copies. */
    private long maxBytes() {
        return Math.max(MIN_BYTES, 2 * plan.limits().maxBytes() / Math.max(2, lanes()));
    }

    private String what() {
        return "the repair of table \"" + plan.name() + "\"";
    }

    synchronized void count(Written more) {
        written = written.plus(more);
    }

    synchronized Written written() {
        return written;
    }
}
