package io.pgcmp.internal.repair;

import io.pgcmp.internal.sql.Threads;
import io.pgcmp.model.PgcmpException;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a number of tasks at once. After one has failed no more start, and closing waits for the others and throws. */
final class Lanes implements AutoCloseable {
    private final IntSupplier most;
    private int running;
    private @Nullable PgcmpException failure;

    /** The number of lanes is asked for anew each time that a task ends. */
    Lanes(IntSupplier most) {
        this.most = most;
    }

    /** Waits for a free lane. */
    synchronized void start(Runnable task) {
        awaitUntil(() -> running < most.getAsInt());
        running++;
        Threads.background(() -> {
            PgcmpException failed = null;
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                failed = PgcmpException.of(e);
            }
            ended(failed);
        });
    }

    private synchronized void ended(@Nullable PgcmpException failed) {
        running--;
        failure = failure != null ? failure : failed;
        notifyAll();
    }

    private synchronized void awaitUntil(BooleanSupplier done) {
        try {
            while (running > 0 && (failure != null || !done.getAsBoolean())) {
                wait();
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
        PgcmpException failed = failure;
        failure = null;
        if (failed != null) {
            throw failed;
        }
    }

    @Override
    public void close() {
        awaitUntil(() -> false);
    }
}
