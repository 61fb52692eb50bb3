package io.pgcmp.internal.run;

import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.digest.SmallTableDigest;
import io.pgcmp.internal.sql.Threads;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;

/** Deals slices to the workers, largest first. A large slice gets several workers; small tables go in batches. */
final class SliceScheduler {
    /** A batch holds a lock for each table and index, and the servers' lock tables are small. */
    private static final int MAX_BATCHED_TABLES = 100;

    private static final long MAX_BATCHED_BYTES = 32 << 20;
    private static final long BYTES_A_WORKER = 8 << 20;

    /** Each resting slice has a thread and a temporary file. */
    private static final int MAX_RESTING = 400;

    /** A slice keeps its worker through a shorter wait, so that another slice's long scan does not hold up its result. */
    private static final Duration MIN_REST = Duration.ofMillis(50);

    /** The workers that one job holds. */
    final class Turn {
        private int workers;

        private Turn(int workers) {
            this.workers = workers;
        }

        int workers() {
            return workers;
        }

        int resting() {
            return resting.get();
        }

        /** Lets other jobs use the workers for so long. Returns how many more nanoseconds it took to get one back. */
        long rest(Duration time) {
            if (time.compareTo(MIN_REST) < 0) {
                context.sessionPool().sleep(time);
                return 0;
            }
            resting.incrementAndGet();
            end();
            context.sessionPool().sleep(time);
            long asked = System.nanoTime();
            workers = take(1, false);
            resting.decrementAndGet();
            return System.nanoTime() - asked;
        }

        private void end() {
            give(workers);
            workers = 0;
        }
    }

    private final RunContext context;
    private final int jobs;
    private final AtomicInteger resting = new AtomicInteger();
    private int busy;

    SliceScheduler(RunContext context, int jobs) {
        this.context = context;
        this.jobs = jobs;
    }

    /** Calls {@code work} with each job's slices, and again with each slice that it hands back, until all have ended. */
    void run(List<Slice> slices, BiFunction<List<Slice>, Turn, List<Slice>> work) {
        run(jobs(slices), bytes(slices), work);
    }

    private void run(List<List<Slice>> all, long total, BiFunction<List<Slice>, Turn, List<Slice>> work) {
        long left = total;
        List<Future<Boolean>> running = new ArrayList<>();
        for (List<Slice> job : all) {
            long bytes = bytes(job);
            long fairShare = Math.round((double) jobs * (double) bytes / (double) Math.max(1, left));
            int wanted = job.size() > 1 ? 1 : (int) Math.max(1, Math.min(fairShare, bytes / BYTES_A_WORKER));
            Turn turn = new Turn(take(wanted, true));
            left -= bytes;
            running.add(Threads.start(() -> {
                try {
                    List<Slice> rest = work.apply(job, turn);
                    turn.end();
                    run(rest.stream().map(List::of).toList(), bytes(rest), work);
                    return true;
                } catch (RuntimeException | Error e) {
                    context.sessionPool().stop(PgcmpException.of(e));
                    throw e;
                } finally {
                    turn.end();
                }
            }));
        }
        running.forEach(Threads::await);
    }

    private List<List<Slice>> jobs(List<Slice> slices) {
        List<List<Slice>> all = new ArrayList<>();
        Map<String, List<Slice>> small = new LinkedHashMap<>();
        for (Slice slice : slices) {
            if (SmallTableDigest.suits(slice)) {
                small.computeIfAbsent(slice.plan().settings().sql(0), settings -> new ArrayList<>())
                        .add(slice);
            } else {
                all.add(List.of(slice));
            }
        }
        for (List<Slice> alike : small.values()) {
            int most = Math.min(MAX_BATCHED_TABLES, Math.max(10, 1 + alike.size() / jobs));
            Spool.inBatches(alike, most, MAX_BATCHED_BYTES, SliceScheduler::weight, all::add);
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

    /** Waits for one free worker, and takes up to so many. */
    private synchronized int take(int wanted, boolean newJob) {
        try {
            while (busy >= context.throttle().workers() || (newJob && resting.get() >= MAX_RESTING)) {
                context.sessionPool().checkRunning();
                wait(100); // The throttle may open without a job ending.
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
        context.sessionPool().checkRunning();
        int taken = Math.min(wanted, jobs - busy);
        busy += taken;
        return taken;
    }

    private synchronized void give(int workers) {
        busy -= workers;
        notifyAll();
    }
}
