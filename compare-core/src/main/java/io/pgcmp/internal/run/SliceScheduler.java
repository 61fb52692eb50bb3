package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.SessionSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Deals slices to the workers, largest first. A large slice gets several workers; small tables go in batches. */
final class SliceScheduler {
    /** A batch holds a lock for each table and index, and the servers' lock tables are small. */
    private static final int MAX_BATCHED_TABLES = 100;

    private static final long MAX_BATCHED_BYTES = 32 << 20;
    private static final long BYTES_A_WORKER = 8 << 20;

    /** Each waiting slice has a thread and a temporary file. */
    private static final int MAX_WAITING_SLICES = 400;

    /** Work for up to so many workers, which may hand back more. */
    record SliceJob(int workers, Function<SliceWorker, List<SliceJob>> work) {
        static SliceJob of(Consumer<SliceWorker> work) {
            return new SliceJob(1, worker -> {
                work.accept(worker);
                return List.of();
            });
        }
    }

    private final RunContext context;
    private final int jobs;
    private final AtomicInteger waitingSlices = new AtomicInteger();

    SliceScheduler(RunContext context, int jobs) {
        this.context = context;
        this.jobs = jobs;
    }

    /** Calls {@code work} with each job's slices, and again with each slice that it hands back, until all have ended. */
    void run(List<Slice> slices, BiFunction<List<Slice>, SliceWorker, List<Slice>> work) {
        runInOrder(withFairShares(jobs(slices), work));
    }

    /** Gives one worker to each piece of work. */
    void runEach(List<Consumer<SliceWorker>> work) {
        runInOrder(work.stream().map(SliceJob::of).toList());
    }

    /** Starts each job when a worker is free. */
    void runInOrder(List<SliceJob> queue) {
        WorkerPool.run(context.throttle()::workers, context.sessionPool()::stop, pool -> submit(pool, queue));
    }

    private void submit(WorkerPool pool, List<SliceJob> queue) {
        for (SliceJob job : queue) {
            pool.await(() -> waitingSlices.get() < MAX_WAITING_SLICES);
            pool.submit(job.workers, jobs, worker -> {
                List<SliceJob> handedBack =
                        job.work.apply(new SliceWorker(worker, context.sessionPool(), waitingSlices));
                worker.release();
                submit(pool, handedBack);
            });
        }
    }

    private List<SliceJob> withFairShares(
            List<List<Slice>> queue, BiFunction<List<Slice>, SliceWorker, List<Slice>> work) {
        List<SliceJob> shared = new ArrayList<>();
        long left = queue.stream().mapToLong(SliceScheduler::bytes).sum();
        for (List<Slice> job : queue) {
            long bytes = bytes(job);
            long fairShare = Math.round((double) jobs * (double) bytes / (double) Math.max(1, left));
            int wanted = job.size() > 1 ? 1 : (int) Math.max(1, Math.min(fairShare, usefulWorkers(bytes)));
            left -= bytes;
            shared.add(new SliceJob(
                    wanted,
                    worker -> withFairShares(
                            work.apply(job, worker).stream().map(List::of).toList(), work)));
        }
        return shared;
    }

    static int usefulWorkers(long bytes) {
        return (int) Math.max(1, bytes / BYTES_A_WORKER);
    }

    /** Groups small tables that have the same session settings, and keeps their order. */
    static <T> void inBatches(
            List<T> alike, Function<T, Slice> slice, int workers, long maxBytes, Consumer<List<T>> batch) {
        int maxTables = Math.min(MAX_BATCHED_TABLES, Math.max(10, 1 + alike.size() / workers));
        long limit = Math.min(maxBytes, MAX_BATCHED_BYTES);
        Spool.inBatches(alike, maxTables, limit, each -> weight(slice.apply(each), limit), batch);
    }

    private List<List<Slice>> jobs(List<Slice> slices) {
        List<List<Slice>> all = new ArrayList<>();
        Map<SessionSettings, List<Slice>> small = new LinkedHashMap<>();
        for (Slice slice : slices) {
            if (slice.batched()) {
                small.computeIfAbsent(slice.plan().settings(), settings -> new ArrayList<>())
                        .add(slice);
            } else {
                all.add(List.of(slice));
            }
        }
        small.values().forEach(alike -> inBatches(alike, Function.identity(), jobs, MAX_BATCHED_BYTES, all::add));
        all.sort(Comparator.comparingLong(job -> -bytes(job)));
        return all;
    }

    /** Each partition takes as many locks as a table, so it fills as much of a batch. */
    private static long weight(Slice slice, long maxBytes) {
        return Math.max(
                slice.bytes(),
                maxBytes / MAX_BATCHED_TABLES * (1 + slice.plan().size().partitions()));
    }

    private static long bytes(List<Slice> slices) {
        return slices.stream().mapToLong(Slice::bytes).sum();
    }
}
