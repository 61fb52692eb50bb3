package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A watcher for as long as its connections last. Each generation reads both streams, then both catalogs, and then
 * starts the checks that are due. Those run on other threads, so that a slow one never leaves a slot undrained.
 *
 * <p>The order matters. Draining returns once its transactions are visible, so the catalogs then show all DDL up to the
 * generation's LSNs, and every check that starts afterwards sees all the changes that it stands for.
 */
final class WatchLoop {
    static final Duration INTERVAL = Duration.ofSeconds(1);
    static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    /** Each reading of a slot goes over some WAL again, so a slow one is made less often. */
    private static final Duration MAX_INTERVAL = Duration.ofSeconds(2);

    /** No catalog row of a table shows a new table, or a change of a publication or subscription. */
    private static final Duration MIN_PLAN_INTERVAL = Duration.ofSeconds(3);

    private static final Duration ASK_AGAIN_FOR_SLOTS = Duration.ofMinutes(1);
    private static final int MAX_FAILED_PLANS = 5;

    private final ComparisonRun run;
    private final RunContext context;
    private final WatchedTables tables;
    private final ChangeStreams streams;
    private final TableChecks checks;
    private Pair<ChangeRouter> routers = Pair.of(ChangeRouter::new);
    private Deadline nextPlan = Deadline.after(MIN_PLAN_INTERVAL);
    private int failedPlans;

    /** Each side's snapshot from just before its catalogs were last read; null if they were read without streams. */
    private @Nullable Pair<String> catalogSnapshots;

    /** Why there are no streams; null if there are. */
    private @Nullable String noStreams;

    WatchLoop(ComparisonRun run, WatchSettings settings, WatchedTables tables) {
        this.run = run;
        this.tables = tables;
        context = run.context();
        streams = new ChangeStreams(context, settings);
        checks = new TableChecks(run, settings, tables);
        new PartitionGuard(tables).install(context.sessionPool());
    }

    /** Ends only by failing, and only once all its work has ended. */
    void run() {
        List<Runnable> threads = new ArrayList<>(checks.threads());
        threads.add(streams::guard);
        threads.add(this::follow);
        WorkerPool.forEach(threads, Runnable::run, context.sessionPool()::stop);
    }

    private void follow() {
        while (true) {
            String obstacle = streams.open(() -> {
                noStreams = null;
                repeatGenerations(() -> true);
            });
            if (!obstacle.equals(noStreams)) {
                context.listener().notice("every table is compared in full, again and again, because " + obstacle);
            }
            noStreams = obstacle;
            Deadline again = Deadline.after(ASK_AGAIN_FOR_SLOTS);
            repeatGenerations(() -> !again.hasPassed());
        }
    }

    private void repeatGenerations(BooleanSupplier goOn) {
        while (goOn.getAsBoolean()) {
            Stopwatch stopwatch = Stopwatch.start();
            Generation generation = readGeneration();
            Duration took = stopwatch.elapsed();
            Deadline next =
                    Deadline.after(Collections.min(List.of(MAX_INTERVAL, Collections.max(List.of(INTERVAL, took)))));
            checks.startDue(generation);
            while (!next.hasPassed() && !tables.isNextWanted()) {
                context.sessionPool().sleep(POLL_INTERVAL);
                if (checks.anyHasEnded()) {
                    checks.startDue(generation);
                }
            }
        }
    }

    private Generation readGeneration() {
        long number = tables.beginGeneration();
        boolean wanted = tables.wanted() >= number;
        Instant time = Instant.now();
        Pair<Long> lsns;
        Pair<String> snapshots = null;
        if (noStreams != null) {
            lsns = streams.lsnsWithoutSlots();
        } else {
            // Side 2 can reach an LSN only once it is flushed, too.
            if (wanted || checks.isWaiting()) {
                streams.flush();
            }
            lsns = streams.drain(routers::get);
            snapshots = streams.snapshots();
        }
        // The catalogs change only when a transaction ends, and that changes the snapshot. A writer can release its
        // lock without ever having had a transaction ID.
        if (snapshots == null
                || !snapshots.equals(catalogSnapshots)
                || tables.all().stream().anyMatch(WatchedTable::awaitsWriters)) {
            readCatalogs();
            catalogSnapshots = snapshots;
        }
        // Whoever waits for this generation has a plan of its own.
        if (nextPlan.hasPassed() && !wanted) {
            planAgain();
        }
        return new Generation(number, lsns, time);
    }

    /** Has the plan made again soon if a table has been altered. */
    private void readCatalogs() {
        List<WatchedTable> all = tables.all();
        List<TablePlan> plans = all.stream().map(WatchedTable::plan).toList();
        Pair<Map<TablePlan, StoredTable>> read = WorkerPool.both(
                side -> StoredTable.read(side, plans, sql -> streams.query(side, sql)), context.sessionPool()::stop);
        routers = Pair.of(ChangeRouter::new);
        for (WatchedTable table : all) {
            Pair<StoredTable> stored = read.map(side -> requireNonNull(side.get(table.plan())));
            String obstacle = StoredTable.obstacle(table.plan(), stored).orElse(noStreams);
            if (table.sawCatalogs(stored, obstacle)) {
                nextPlan = Deadline.after(Duration.ZERO);
            }
            for (Side side : Side.values()) {
                routers.get(side).add(table, stored.get(side));
            }
        }
    }

    /** DDL can make planning fail once or twice, which is no reason to give up every table's proof. */
    private void planAgain() {
        Stopwatch stopwatch = Stopwatch.start();
        try {
            tables.adopt(run.planAgain());
            failedPlans = 0;
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            boolean passes = SqlStates.isTransient(e) || e.sqlState().equals(SqlStates.LOCK_NOT_AVAILABLE);
            if (!passes && ++failedPlans > MAX_FAILED_PLANS) {
                throw e;
            }
            return;
        }
        nextPlan = Deadline.after(MIN_PLAN_INTERVAL.plus(stopwatch.elapsed().multipliedBy(50)));
        readCatalogs();
    }
}
