package io.pgcmp.internal.concurrent;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks at the same time, and is the only class that starts threads. A task holds one or more slots while it works,
 * and may give them up while it waits. After the first failure no more tasks start. Thread-safe.
 */
public final class WorkerPool {
    public static final IntSupplier UNLIMITED = () -> Integer.MAX_VALUE;

    /** How long an interrupted caller waits for the tasks that it has stopped. */
    private static final Duration MAX_WAIT_AFTER_INTERRUPT = Duration.ofSeconds(1);

    private static final Executor THREADS = Executors.newCachedThreadPool(work -> daemon("pgcmp", work));

    /** The slots of one task, for that task alone to use. */
    public final class Worker {
        private int held;

        private Worker(int held) {
            this.held = held;
        }

        public int slots() {
            return held;
        }

        /** Lets other tasks have the slots for good. */
        public void release() {
            slots.release(held);
            held = 0;
        }

        /** Lets other tasks have the slots during {@code wait}. Returns how much longer it took to get one back. */
        public Duration releaseDuring(Runnable wait) {
            release();
            wait.run();
            Stopwatch queued = Stopwatch.start();
            held = slots.acquire(1, Integer.MAX_VALUE);
            return queued.elapsed();
        }
    }

    private final WorkerSlots slots;
    private final Consumer<PgcmpException> stop;
    private final AtomicReference<@Nullable PgcmpException> firstFailure = new AtomicReference<>();
    private final AtomicInteger tasks = new AtomicInteger();
    private final Set<Thread> threads = new HashSet<>();
    private boolean interrupting;

    private WorkerPool(IntSupplier limit, Consumer<PgcmpException> stop) {
        slots = new WorkerSlots(limit);
        this.stop = stop;
    }

    /**
     * Lets {@code submitter} submit tasks, and returns when all have ended.
     *
     * @param limit no task starts while so many slots are held; it may change at any time
     * @param stop is given the first failure, or the caller's interrupt, which is thrown once the other tasks have ended
     */
    public static void run(IntSupplier limit, Consumer<PgcmpException> stop, Consumer<WorkerPool> submitter) {
        WorkerPool pool = new WorkerPool(limit, stop);
        pool.catching(() -> submitter.accept(pool));
        try {
            pool.waitUntil(() -> pool.tasks.get() == 0);
        } catch (InterruptedException e) {
            // The interrupt is restored only afterwards, because stopping has to wait for its cancel requests.
            pool.fail(new PgcmpException("interrupted", e));
            pool.awaitTasks(MAX_WAIT_AFTER_INTERRUPT);
            Thread.currentThread().interrupt();
        }
        pool.throwFailure();
    }

    /** Does the work for all items at once. {@code stop} is as for {@link #run}. */
    public static <T> void forEach(List<T> items, Consumer<T> work, Consumer<PgcmpException> stop) {
        run(UNLIMITED, stop, pool -> items.forEach(item -> pool.submit(() -> work.accept(item))));
    }

    public static <T> Pair<T> both(Function<Side, T> work, Consumer<PgcmpException> stop) {
        Map<Side, T> results = new ConcurrentHashMap<>();
        forEach(List.of(Side.values()), side -> results.put(side, work.apply(side)), stop);
        return Pair.of(side -> requireNonNull(results.get(side)));
    }

    /** Starts work that belongs to no pool, so that the caller is free to stop waiting for it. */
    public static <T extends @Nullable Object> Future<T> start(String threadName, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        daemon(threadName, task).start();
        return task;
    }

    /** Starts work that the caller may never come to need. The supplier waits for its result. */
    public static <T> Supplier<T> ahead(Supplier<T> work) {
        Future<T> task = start("pgcmp", work::get);
        return () -> {
            try {
                return task.get();
            } catch (InterruptedException e) {
                throw interrupted(e);
            } catch (ExecutionException e) {
                throw PgcmpException.of(requireNonNull(e.getCause()));
            }
        };
    }

    /** Starts work that goes on until the run is stopped, and then ends by failing. */
    public static void background(Runnable work) {
        THREADS.execute(() -> {
            try {
                work.run();
            } catch (PgcmpException stopped) {
                // Whoever stopped the run reports why.
            }
        });
    }

    /** Restores the thread's interrupt, and returns the failure to throw. */
    public static PgcmpException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new PgcmpException("interrupted", cause);
    }

    private static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Waits for a free slot, and starts the task in it. */
    public void submit(Runnable task) {
        submit(1, Integer.MAX_VALUE, worker -> task.run());
    }

    /** The same for a task that takes up to {@code wanted} slots, so long as all tasks hold at most {@code maxHeld}. */
    public void submit(int wanted, int maxHeld, Consumer<Worker> task) {
        Worker worker = new Worker(slots.acquire(wanted, maxHeld));
        tasks.incrementAndGet();
        try {
            throwFailure();
            THREADS.execute(() -> {
                started();
                catching(() -> task.accept(worker));
                ended(worker);
            });
        } catch (RuntimeException | Error notStarted) {
            ended(worker);
            throw notStarted;
        }
    }

    /** Waits for a condition that only the end of a task makes true. Throws as soon as a task has failed. */
    public void await(BooleanSupplier condition) {
        try {
            waitUntil(() -> firstFailure.get() != null || condition.getAsBoolean());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
        throwFailure();
    }

    /** Interrupts the tasks, and waits at most so long for them to end. */
    public synchronized void interruptTasks(Duration timeout) {
        interrupting = true;
        threads.forEach(Thread::interrupt);
        awaitTasks(timeout);
    }

    private void catching(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            fail(PgcmpException.of(e));
        }
    }

    private void fail(PgcmpException failure) {
        if (firstFailure.compareAndSet(null, failure)) {
            stop.accept(failure);
        }
    }

    private void throwFailure() {
        PgcmpException failure = firstFailure.get();
        if (failure != null) {
            throw failure;
        }
    }

    private synchronized void started() {
        threads.add(Thread.currentThread());
        if (interrupting) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void ended(Worker worker) {
        worker.release();
        threads.remove(Thread.currentThread());
        tasks.decrementAndGet();
        notifyAll();
    }

    private synchronized void waitUntil(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            wait();
        }
    }

    /** An interrupt that came earlier is kept, but only a new one cuts this wait short. */
    private synchronized void awaitTasks(Duration timeout) {
        boolean interrupted = Thread.interrupted();
        try {
            for (Deadline deadline = Deadline.after(timeout); tasks.get() > 0 && !deadline.hasPassed(); ) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline.remaining().toNanos());
            }
        } catch (InterruptedException again) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
