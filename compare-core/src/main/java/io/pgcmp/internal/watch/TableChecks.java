package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.SliceWorker;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.ScanProgress;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.text.Log;
import io.pgcmp.model.Note;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Runs the work that tables are due: checks of keys, full comparisons, and the readings for {@code --max-age}. Each
 * kind has a thread of its own, so that a long scan holds up no other table's keys.
 */
final class TableChecks {
    /** A full comparison that waits for its turn, or for side 2 to apply the generation at which it became due. */
    private record DueComparison(WatchedTable table, Generation generation) {}

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** Each check that waits for side 2 has a thread and a few temporary files. */
    private static final int MAX_WAITING_CHECKS = 200;

    private final ComparisonRun run;
    private final RunContext context;
    private final Optional<Duration> maxAge;
    private final WatchedTables tables;
    private final BlockingQueue<Consumer<SessionSource>> keyChecks = new LinkedBlockingQueue<>();
    private final List<DueComparison> comparisons = new CopyOnWriteArrayList<>();
    private final AtomicBoolean ended = new AtomicBoolean();
    private final AtomicInteger waiting = new AtomicInteger();
    private volatile boolean comparing;
    private volatile boolean reading;
    private volatile boolean firstPass = true;

    TableChecks(ComparisonRun run, WatchSettings settings, WatchedTables tables) {
        this.run = run;
        this.tables = tables;
        context = run.context();
        maxAge = settings.maxAge();
    }

    /** Each goes on until the run is stopped. */
    List<Runnable> threads() {
        return List.of(
                this::checkKeys,
                () -> context.sessionPool().repeatEvery(WatchLoop.POLL_INTERVAL, this::compareDue),
                () -> maxAge.ifPresent(
                        age -> context.sessionPool().repeatEvery(WatchLoop.INTERVAL, () -> readAgain(age))));
    }

    /** Whether some work has ended since the last call, so that more may be due. */
    boolean anyHasEnded() {
        return ended.getAndSet(false);
    }

    /** Whether a check of keys is waiting for side 2. */
    boolean isWaiting() {
        return waiting.get() > 0;
    }

    /** Call between two readings of the streams. Does not wait. */
    void startDue(Generation generation) {
        List<WatchedTable> all = tables.all();
        long wanted = tables.wanted();
        List<KeyWork> batched = new ArrayList<>();
        all.forEach(table -> table.startChecking(generation, wanted).ifPresent(work -> {
            if (KeyBatch.takes(work)) {
                batched.add(work);
            } else {
                checkAlone(work);
            }
        }));
        KeyBatch.of(batched).forEach(batch -> keyChecks.add(source -> check(batch, source)));
        // The first pass takes all tables together, so that its progress is that of the whole.
        if (!comparing && !(firstPass && all.stream().anyMatch(WatchedTable::awaitsWriters))) {
            comparisons.addAll(all.stream()
                    .filter(table -> table.startComparing(generation))
                    .map(table -> new DueComparison(table, generation))
                    .toList());
        }
    }

    /** A table that waits for side 2 stays in the list, and holds up no other. */
    private void compareDue() {
        Map<List<Long>, Long> appliedLsns = new HashMap<>();
        Map<WatchedTable, Generation> ready = new LinkedHashMap<>();
        boolean anyWaits = false;
        for (DueComparison due : comparisons) {
            if (!firstPass && awaitsSide2(due, appliedLsns)) {
                anyWaits = true;
            } else {
                ready.put(due.table, due.generation);
            }
        }
        if (!ready.isEmpty()) {
            comparisons.removeIf(due -> ready.containsKey(due.table));
            compare(ready);
        } else if (anyWaits) {
            context.sessionPool().sleep(POLL_INTERVAL);
        }
    }

    /**
     * A table is often due because of a mass write, and until side 2 has applied that, every row would be a candidate.
     * It waits only while side 2's applied LSN is known, so not for a subscription that has stopped. A table that is
     * always compared in full does not wait, since its last result would stand for as long as side 2 is held up.
     *
     * @param appliedLsns what has been read so far, by the IDs of the subscriptions that feed a table
     */
    private boolean awaitsSide2(DueComparison due, Map<List<Long>, Long> appliedLsns) {
        TablePlan plan = due.table.plan();
        if (due.table.state().lasting() || !InFlightRule.of(plan).hasLsns()) {
            return false;
        }
        try {
            long applied = appliedLsns.computeIfAbsent(
                    plan.replication().subscriptions().stream()
                            .map(Subscription::id)
                            .toList(),
                    ids -> context.sessionPool().with(plan.progress()::read).applied());
            return applied >= 0 && applied < due.generation.lsns().side1();
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning(); // Otherwise, the comparison shows the failure if it lasts.
            return false;
        }
    }

    private void compare(Map<WatchedTable, Generation> due) {
        comparing = true;
        ScanProgress progress = firstPass ? context.progress() : new ScanProgress();
        firstPass = false;
        scan(List.copyOf(due.keySet()), progress, Integer.MAX_VALUE, (table, result) -> {
            TablePlan plan = table.plan();
            List<Note> notes = new ArrayList<>(result.typedNotes());
            notes.removeAll(plan.notes());
            OpenDifferences open = OpenDifferences.of(plan, notes, result.differences()::forEach);
            table.compared(result, open, requireNonNull(due.get(table)));
        });
        comparing = false;
        tables.announce();
        ended.set(true);
    }

    private void readAgain(Duration maxAge) {
        for (WatchedTable each : tables.all()) {
            if (each.state().isOlderThan(maxAge)) {
                reading = true;
                Instant started = Instant.now();
                scan(List.of(each), new ScanProgress(), 1, (table, result) -> table.readAgain(result, started));
            }
        }
        reading = false;
    }

    private void scan(
            List<WatchedTable> due, ScanProgress progress, int maxJobs, BiConsumer<WatchedTable, TableResult> done) {
        Map<String, WatchedTable> byName = new HashMap<>();
        due.forEach(table -> byName.put(table.plan().name(), table));
        try (TempFile tempFile = new TempFile()) {
            List<TablePlan> plans = due.stream().map(WatchedTable::plan).toList();
            for (TableResult result : run.compareApart(plans, KeyCheck.apart(context, tempFile, progress), maxJobs)) {
                done.accept(requireNonNull(byName.get(result.table())), result);
            }
        }
    }

    /** A scan has all the workers that the load allows, and the keys then get one more. */
    private void checkKeys() {
        WorkerPool.run(
                () -> comparing ? 1 : Math.max(1, context.throttle().workers() - (reading ? 1 : 0)),
                context.sessionPool()::stop,
                this::submitKeyChecks);
    }

    private void submitKeyChecks(WorkerPool pool) {
        try {
            while (true) {
                context.sessionPool().checkRunning();
                Consumer<SessionSource> work = keyChecks.poll(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                if (work != null) {
                    pool.await(() -> waiting.get() < MAX_WAITING_CHECKS);
                    pool.submit(1, Integer.MAX_VALUE, worker -> work.accept(sessionsOf(worker)));
                }
            }
        } catch (InterruptedException e) {
            throw WorkerPool.interrupted(e);
        }
    }

    private SessionSource sessionsOf(WorkerPool.Worker worker) {
        return new SliceWorker(worker, context.sessionPool(), waiting).sessionSource(() -> {});
    }

    private void check(KeyBatch batch, SessionSource source) {
        context.throttle().awaitRoom();
        List<KeyWork> equal = List.of();
        try {
            equal = batch.equal(source);
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning(); // Otherwise, checking them one by one shows which failed.
        }
        for (KeyWork work : batch.works()) {
            if (equal.contains(work)) {
                work.table().checked(work, OpenDifferences.none(work.open().notes()), Duration.ZERO);
            } else {
                checkAlone(work);
            }
        }
        ended.set(true);
    }

    private void checkAlone(KeyWork work) {
        keyChecks.add(source -> check(work, source));
    }

    private void check(KeyWork work, SessionSource source) {
        Stopwatch stopwatch = Stopwatch.start();
        try {
            OpenDifferences open =
                    new KeyCheck(context, work.plan(), source).update(work.open(), work.keys(), work.rechecksOpen());
            work.table().checked(work, open, stopwatch.elapsed());
            if (!open.counts().equals(work.open().counts())) {
                tables.announce();
            }
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            Log.debug(
                    "checking the changed rows of %s failed with SQLSTATE %s",
                    work.plan().name(), e.sqlState());
            work.table().checkFailed(e);
        }
        ended.set(true);
    }
}
