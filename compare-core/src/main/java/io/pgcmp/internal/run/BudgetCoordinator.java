package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.plan.Budget;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.SliceScheduler.SliceJob;
import io.pgcmp.internal.run.budget.Attempts;
import io.pgcmp.internal.run.budget.CoverageStore;
import io.pgcmp.internal.run.budget.KnownDifferences.KnownRows;
import io.pgcmp.internal.run.budget.TableCoverage;
import io.pgcmp.internal.run.budget.TableFiles;
import io.pgcmp.internal.run.budget.TimeLimit;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.ScanSnapshot;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Takes the place of {@link SliceCoordinator} under {@code --max-time} or {@code --max-age}. It checks the known
 * differences by key, and then compares the slices that were compared longest ago.
 */
final class BudgetCoordinator {
    private record DueSlice(TableCoverage table, int index, Slice slice, long rank) {}

    private record RankedJob(long rank, SliceJob job) {}

    private final RunContext context;
    private final Retry retry;
    private final Shard hashClass;
    private final CoverageStore store;
    private final Budget budget;
    private final InstantSource clock;
    private final long startedAt;
    private final TimeLimit limit;
    private final SliceTask task;
    private final KeyRecheck recheck;

    /** The slices that are being compared, and since when. */
    private final Map<DueSlice, Long> running = new ConcurrentHashMap<>();

    private final AtomicLong firstSliceAt = new AtomicLong();
    private Duration cutting = Duration.ZERO;

    /** The time starts with {@code run}. It is read from {@code clock}, as are the slices' ages. */
    BudgetCoordinator(ComparisonRun run, CoverageStore store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
        context = run.context();
        retry = run.retry();
        hashClass = run.comparisonPlan().shard().ofEachTable();
        budget = context.settings().budget().orElseThrow();
        startedAt = clock.instant().minus(run.run().elapsed()).toEpochMilli();
        limit = new TimeLimit(budget, clock, startedAt, context.sessionPool());
        task = new SliceTask(context, retry);
        recheck = new KeyRecheck(context, retry, ConcurrentHashMap.newKeySet());
    }

    /** Ages count up to the start of the run, so that nothing grows too old while it lasts. */
    long cutoff() {
        return Math.max(1, startedAt - budget.maxAge().toMillis());
    }

    /** Returns a result for each table. */
    List<TableResult> compare(List<TablePlan> plans, int jobs) {
        List<Map<String, String>> files = retry.with("the catalogs", sessions -> TableFiles.read(sessions, plans));
        long now = clock.millis();
        List<TableCoverage> tables = IntStream.range(0, plans.size())
                .mapToObj(i -> new TableCoverage(store, plans.get(i), hashClass, files.get(i), now))
                .toList();
        limit.within(() -> {
            Stopwatch stopwatch = Stopwatch.start();
            tables.forEach(this::cut);
            cutting = stopwatch.elapsed();
            startPasses(tables);
            new SliceScheduler(context, jobs).runInOrder(jobs(tables, jobs));
        });
        Map<TableCoverage, Integer> tooSlow = new HashMap<>();
        running.forEach((slice, begunAt) -> {
            if (hadMostOfTheTime(begunAt)) {
                tooSlow.put(slice.table, slice.index);
            } else {
                slice.table.begunTooLate(slice.index);
            }
        });
        tooSlow.forEach((table, slice) -> table.tooSlow(slice, budget.maxTime().orElseThrow()));
        running.clear();
        return tables.stream()
                .map(table -> table.finish(cutoff(), context.tempFile()))
                .toList();
    }

    /** Starting and the known differences take their time from every run, so it is not counted. Cutting does so once. */
    private boolean hadMostOfTheTime(long begunAt) {
        return clock.millis() - begunAt > 3 * (begunAt - firstSliceAt.get()) + cutting.toMillis();
    }

    private void cut(TableCoverage table) {
        try {
            table.cut(retry);
        } catch (PgcmpException e) {
            context.sessionPool()
                    .checkRunning(); // The old slices still cover the table, and will meet the cause again.
        }
    }

    private void startPasses(List<TableCoverage> tables) {
        List<TableCoverage> followed =
                tables.stream().filter(TableCoverage::needsFollowing).toList();
        if (!followed.isEmpty()) {
            Pair<String> snapshots = retry.with(
                    "the snapshots",
                    sessions -> ScanSnapshot.now(sessions, followed.get(0).plan()));
            long now = clock.millis();
            followed.forEach(table -> table.startPass(snapshots, now));
        }
    }

    private List<SliceJob> jobs(List<TableCoverage> tables, int workers) {
        List<RankedJob> jobs = new ArrayList<>();
        List<DueSlice> due = new ArrayList<>();
        long dueBefore = dueBefore(tables);
        for (TableCoverage table : tables) {
            for (KnownRows rows : table.known().recheckable()) {
                jobs.add(new RankedJob(
                        rows.rank(),
                        job(worker -> table.recheck(
                                rows, clock.millis(), earlier -> recheck.run(table.plan(), earlier, worker)))));
            }
            table.followingRank()
                    .ifPresent(rank -> jobs.add(new RankedJob(rank, job(worker -> follow(table, worker)))));
            long before = Math.max(dueBefore, table.dueBefore(cutoff()));
            List<Slice> slices = table.slices();
            for (int i = 0; i < slices.size(); i++) {
                if (table.comparedAt(i) < before) {
                    due.add(new DueSlice(table, i, slices.get(i), table.rank(i)));
                    context.progress().plan(slices.get(i).bytes());
                }
            }
        }
        due.sort(Comparator.comparingLong(DueSlice::rank)
                .thenComparingLong(each -> each.slice.plan().size().bytes()));
        inBatches(due, workers).forEach(batch -> jobs.add(new RankedJob(batch.get(0).rank, compareJob(batch))));
        jobs.sort(Comparator.comparingLong(RankedJob::rank));
        return jobs.stream().map(RankedJob::job).toList();
    }

    /**
     * With {@code --max-time} every slice takes its turn, so that none is left to grow too old. But while runs that follow
     * each other closely catch up, they do not read again what has only just been read.
     */
    private long dueBefore(List<TableCoverage> tables) {
        if (budget.maxTime().isEmpty()) {
            return cutoff();
        }
        boolean behind = tables.stream().anyMatch(table -> table.oldestSliceAt() < cutoff());
        return behind ? Math.max(1, startedAt - budget.maxAge().toMillis() / 20) : Long.MAX_VALUE;
    }

    /** Small tables go together if they are next in turn, and if together they are as small as a slice. */
    private List<List<DueSlice>> inBatches(List<DueSlice> due, int workers) {
        long maxBytes = budget.maxTime()
                .map(time -> context.settings().expectedRate() / 20 * time.toMillis() / 1000)
                .orElse(Long.MAX_VALUE);
        List<List<DueSlice>> batches = new ArrayList<>();
        for (int from = 0, to = 0; from < due.size(); from = to) {
            Slice first = due.get(from).slice;
            do {
                to++;
            } while (to < due.size()
                    && first.batched()
                    && due.get(to).slice.batched()
                    && due.get(to).slice.plan().settings().equals(first.plan().settings()));
            SliceScheduler.inBatches(due.subList(from, to), DueSlice::slice, workers, maxBytes, batches::add);
        }
        return batches;
    }

    private SliceJob job(Consumer<SliceWorker> work) {
        return SliceJob.of(worker -> {
            if (limit.allows(0)) {
                work.accept(worker);
                store.saveIfDue();
            }
        });
    }

    /** A slice that reads the whole heap gets many workers, so that few are under way when the time ends. */
    private SliceJob compareJob(List<DueSlice> batch) {
        Slice first = batch.get(0).slice;
        int workers = first.batched() || !first.range().equals(KeyRange.ALL)
                ? 1
                : SliceScheduler.usefulWorkers(
                        Math.max(first.bytes(), first.plan().size().heapBytes()));
        return new SliceJob(workers, worker -> {
            long bytes = batch.stream().mapToLong(each -> each.slice.bytes()).sum();
            long uncounted = batch.get(0).table.uncountedBytes(first);
            if (uncounted > 0 && limit.allows(bytes)) {
                context.throttle().pace(uncounted);
            }
            return limit.allows(bytes) ? compare(batch, worker) : List.of();
        });
    }

    /** Returns a job for each table of a batch that has to be compared by itself. */
    private List<SliceJob> compare(List<DueSlice> batch, SliceWorker worker) {
        long at = clock.millis();
        firstSliceAt.compareAndSet(0, at);
        for (DueSlice each : batch) {
            each.table.begin(each.index, at);
            running.put(each, at);
        }
        Map<Slice, TableResult> results = new HashMap<>();
        task.run(batch.stream().map(DueSlice::slice).toList(), worker, results::putAll);
        List<SliceJob> alone = new ArrayList<>();
        for (DueSlice each : batch) {
            running.remove(each);
            TableResult result = results.get(each.slice);
            if (result == null) {
                alone.add(compareJob(List.of(new DueSlice(each.table, each.index, each.slice.alone(), each.rank))));
                continue;
            }
            if (task.metCorruptIndex(each.slice)) {
                each.table.change(each.index, Attempts::refuted); // It has rows that its last comparison did not see.
            }
            each.table.compared(each.index, result, at);
            context.progress().finish(each.slice.bytes());
            if (result.status() == Status.MATCH) {
                limit.matched(each.slice.bytes(), result.elapsed());
            }
        }
        store.saveIfDue();
        TableCoverage table = batch.get(0).table;
        if (table.followingRank().isPresent()) {
            follow(table, worker);
        }
        return alone;
    }

    private void follow(TableCoverage table, SliceWorker worker) {
        table.follow(
                clock.millis(),
                start -> task.follow(table.slices(), start, table.differences(context.tempFile()), worker));
    }

    Budget budget() {
        return budget;
    }

    TimeLimit limit() {
        return limit;
    }
}
