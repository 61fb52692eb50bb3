package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.scan.RunContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;

/** Deals slices to the workers, largest first. A large slice gets several workers; small tables go in batches. */
final class SliceScheduler {
    /** A batch holds a lock for each table and index, and the servers' lock tables are small. */
    private static final int MAX_BATCHED_TABLES = 100;

    private static final long MAX_BATCHED_BYTES = 32 << 20;
    private static final long BYTES_A_WORKER = 8 << 20;

    /** Each waiting slice has a thread and a temporary file. */
    private static final int MAX_WAITING_SLICES = 400;

    private final RunContext context;
    private final int jobs;
    private final AtomicInteger waitingSlices = new AtomicInteger();

    SliceScheduler(RunContext context, int jobs) {
        this.context = context;
        this.jobs = jobs;
    }

    /** Calls {@code work} with each job's slices, and again with each slice that it hands back, until all have ended. */
    void run(List<Slice> slices, BiFunction<List<Slice>, SliceWorker, List<Slice>> work) {
        WorkerPool.run(
                context.throttle()::workers, context.sessionPool()::stop, pool -> submit(pool, jobs(slices), work));
    }

    private void submit(
            WorkerPool pool, List<List<Slice>> queue, BiFunction<List<Slice>, SliceWorker, List<Slice>> work) {
        long left = queue.stream().mapToLong(SliceScheduler::bytes).sum();
        for (List<Slice> job : queue) {
            long bytes = bytes(job);
            long fairShare = Math.round((double) jobs * (double) bytes / (double) Math.max(1, left));
            int wanted = job.size() > 1 ? 1 : (int) Math.max(1, Math.min(fairShare, bytes / BYTES_A_WORKER));
            left -= bytes;
            pool.await(() -> waitingSlices.get() < MAX_WAITING_SLICES);
            pool.submit(wanted, jobs, worker -> {
                List<Slice> handedBack = work.apply(job, new SliceWorker(worker, context.sessionPool(), waitingSlices));
                worker.release();
                submit(pool, handedBack.stream().map(List::of).toList(), work);
            });
        }
    }

    private List<List<Slice>> jobs(List<Slice> slices) {
        List<List<Slice>> all = new ArrayList<>();
        Map<String, List<Slice>> small = new LinkedHashMap<>();
        for (Slice slice : slices) {
            if (slice.batched()) {
                small.computeIfAbsent(slice.plan().settings().sql(0), settings -> new ArrayList<>())
                        .add(slice);
            } else {
                all.add(List.of(slice));
            }
        }
        for (List<Slice> alike : small.values()) {
            int maxTables = Math.min(MAX_BATCHED_TABLES, Math.max(10, 1 + alike.size() / jobs));
            Spool.inBatches(alike, maxTables, MAX_BATCHED_BYTES, SliceScheduler::weight, all::add);
        }
        all.sort(Comparator.comparingLong(job -> -bytes(job)));
        return all;
    }

    /** Each partition takes as many locks as a table, so it fills as much of a batch. */
    private static long weight(Slice slice) {
        return Math.max(
                slice.bytes(),
                MAX_BATCHED_BYTES
                        / MAX_BATCHED_TABLES
                        * (1 + slice.plan().size().partitions()));
    }

    private static long bytes(List<Slice> slices) {
        return slices.stream().mapToLong(Slice::bytes).sum();
    }
}
