package io.pgcmp.internal.scan;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.model.Listener;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts the bytes compared so far. Thread-safe. */
public final class ScanProgress {
    /** One slice at work. */
    public final class Task implements AutoCloseable {
        private final long bytes;
        private double fraction;
        private Stopwatch stopwatch = Stopwatch.start();
        private long expectedNanos;

        private Task(long bytes) {
            this.bytes = bytes;
        }

        public synchronized void advance(double moreFraction) {
            fraction += moreFraction;
        }

        /** One long query says nothing until it ends, so its progress is estimated from the time. */
        public synchronized void expect(Duration time) {
            stopwatch = Stopwatch.start();
            expectedNanos = time.toNanos();
        }

        private synchronized long done() {
            double timed = expectedNanos == 0 ? 0 : (double) stopwatch.elapsed().toNanos() / (double) expectedNanos;
            return (long) ((double) bytes * Math.min(0.99, Math.max(fraction, timed)));
        }

        @Override
        public void close() {
            running.remove(this);
        }
    }

    private record Awaited(String reason, Deadline expiry) {}

    private volatile @Nullable Awaited awaited;
    private final Set<Task> running = ConcurrentHashMap.newKeySet();
    private final AtomicLong finished = new AtomicLong();
    private final AtomicLong total = new AtomicLong();

    public void plan(long bytes) {
        total.addAndGet(bytes);
    }

    public Task start(long bytes) {
        Task task = new Task(bytes);
        running.add(task);
        return task;
    }

    public void finish(long bytes) {
        finished.addAndGet(bytes);
    }

    /** Holds for a second, so a slice that is still waiting says it again. */
    public void waitFor(List<String> reasons) {
        if (!reasons.isEmpty()) {
            awaited = new Awaited(reasons.get(0), Deadline.after(Duration.ofSeconds(1)));
        }
    }

    public void tell(Listener listener) {
        Awaited last = awaited;
        listener.waiting(last == null || last.expiry.hasPassed() ? null : last.reason);
        listener.progress(
                finished.get() + running.stream().mapToLong(Task::done).sum(), total.get());
    }
}
