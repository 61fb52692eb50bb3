package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.replication.ReplicationProgress;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Runs the work that tables are due: checks of keys, full comparisons, and the readings for {@code --max-age}. Each
 * kind has a queue of its own, so that a long scan holds up no other table's keys.
 */
final class TableChecks {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** Each check that waits for side 2 has a thread and a few temporary files. */
    private static final int MAX_WAITING_CHECKS = 200;

    private final ComparisonRun run;
    private final RunContext context;
    private final Optional<Duration> maxAge;
    private final WatchedTables tables;
    private final BlockingQueue<Consumer<SessionSource>> keyChecks = new LinkedBlockingQueue<>();
    private final BlockingQueue<Runnable> comparisons = new LinkedBlockingQueue<>();
    private final BlockingQueue<Runnable> readings = new LinkedBlockingQueue<>();
    private final AtomicBoolean ended = new AtomicBoolean();
    private final AtomicInteger waiting = new AtomicInteger();
    private volatile boolean comparing;
    private volatile boolean reading;
    private boolean firstPass = true;

    TableChecks(ComparisonRun run, WatchSettings settings, WatchedTables tables) {
        this.run = run;
        this.tables = tables;
        context = run.context();
        maxAge = settings.maxAge();
    }

    /** Each goes on until the run is stopped. */
    List<Runnable> threads() {
        return List.of(this::checkKeys, () -> serve(comparisons, Runnable::run), () -> serve(readings, Runnable::run));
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
        List<WatchedTable> unproven = comparing || (firstPass && all.stream().anyMatch(WatchedTable::awaitsWriters))
                ? List.of()
                : all.stream().filter(table -> table.startComparing(generation)).toList();
        if (!unproven.isEmpty()) {
            comparing = true;
            if (!firstPass) {
                comparisons.add(() -> unproven.stream()
                        .filter(table -> !table.state().lasting())
                        .forEach(table -> awaitApplied(table.plan(), generation)));
            }
            ScanProgress progress = firstPass ? context.progress() : new ScanProgress();
            firstPass = false;
            comparisons.add(() -> compare(unproven, generation, progress));
        }
        List<WatchedTable> old = reading || maxAge.isEmpty()
                ? List.of()
                : all.stream().filter(table -> table.isOlderThan(maxAge.get())).toList();
        if (!old.isEmpty()) {
            reading = true;
            readings.add(() -> readAgain(old));
        }
    }

    /**
     * A table is often due because of a mass write, and until side 2 has applied that, every row would be a candidate.
     * Waits only while side 2's applied LSN is known, so not for a subscription that has stopped. It is not for a table
     * that is always compared in full, whose last result would stand for as long as side 2 is held up.
     */
    private void awaitApplied(TablePlan plan, Generation generation) {
        ReplicationProgress progress = plan.progress();
        try {
            while (InFlightRule.of(plan).hasLsns()) {
                long applied = context.sessionPool().with(progress::read).applied();
                if (applied < 0 || applied >= generation.lsns().side1()) {
                    return;
                }
                context.sessionPool().sleep(POLL_INTERVAL);
            }
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning(); // Otherwise, the comparison shows the failure if it lasts.
        }
    }

    private void compare(List<WatchedTable> due, Generation generation, ScanProgress progress) {
        scan(due, progress, Integer.MAX_VALUE, (table, result) -> {
            TablePlan plan = table.plan();
            List<Note> notes = new ArrayList<>(result.typedNotes());
            notes.removeAll(plan.notes());
            table.compared(result, OpenDifferences.of(plan, notes, result.differences()::forEach), generation);
        });
        comparing = false;
        tables.announce();
        ended.set(true);
    }

    private void readAgain(List<WatchedTable> due) {
        for (WatchedTable each : due) {
            Instant started = Instant.now();
            scan(List.of(each), new ScanProgress(), 1, (table, result) -> table.readAgain(result, started));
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
                pool -> serve(keyChecks, work -> {
                    pool.await(() -> waiting.get() < MAX_WAITING_CHECKS);
                    pool.submit(
                            1,
                            Integer.MAX_VALUE,
                            worker -> work.accept(
                                    new SliceWorker(worker, context.sessionPool(), waiting).sessionSource(() -> {})));
                }));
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

    private <T> void serve(BlockingQueue<T> queue, Consumer<T> action) {
        try {
            while (true) {
                context.sessionPool().checkRunning();
                Optional.ofNullable(queue.poll(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS))
                        .ifPresent(action);
            }
        } catch (InterruptedException e) {
            throw WorkerPool.interrupted(e);
        }
    }
}
