package io.pgcmp.internal.sql;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs work on daemon threads and hands its failures back unwrapped. */
public final class Threads {
    private static final ExecutorService POOL = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "pgcmp");
        thread.setDaemon(true);
        return thread;
    });

    private Threads() {}

    public static <T> Future<T> start(Supplier<T> work) {
        return POOL.submit(work::get);
    }

    /** For work that goes on until the run is stopped, and then ends by failing. */
    public static void background(Runnable work) {
        POOL.execute(() -> {
            try {
                work.run();
            } catch (PgcmpException stopped) {
                // Whoever stopped the run reports why.
            }
        });
    }

    public static <T> T await(Future<T> work) {
        try {
            return work.get();
        } catch (ExecutionException e) {
            throw PgcmpException.of(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** Waits up to a second for work whose outcome does not matter. */
    static void awaitBriefly(Future<?> work) {
        try {
            work.get(1, TimeUnit.SECONDS);
        } catch (ExecutionException | java.util.concurrent.TimeoutException ignored) {
            // The caller goes on either way.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Runs the tasks at once and returns when all have ended. The first failure is given to {@code stop}, which must
     * make the others end soon, and is then thrown.
     */
    public static <T> List<T> all(List<Supplier<T>> tasks, Consumer<PgcmpException> stop) {
        AtomicReference<@Nullable PgcmpException> first = new AtomicReference<>();
        Consumer<PgcmpException> fail = failure -> {
            if (first.compareAndSet(null, failure)) {
                stop.accept(failure);
            }
        };
        List<Future<Optional<T>>> running = new ArrayList<>();
        for (Supplier<T> task : tasks) {
            running.add(start(() -> {
                try {
                    return Optional.of(task.get());
                } catch (RuntimeException | Error e) {
                    fail.accept(PgcmpException.of(e));
                    return Optional.empty();
                }
            }));
        }
        List<T> results = new ArrayList<>();
        for (Future<Optional<T>> task : running) {
            try {
                await(task).ifPresent(results::add);
            } catch (PgcmpException interrupted) {
                // The interrupt is set aside while stopping, which has to wait for its cancel requests.
                boolean again = Thread.interrupted();
                fail.accept(interrupted);
                awaitBriefly(task);
                if (again) {
                    Thread.currentThread().interrupt();
                }
            }
        }
        PgcmpException failure = first.get();
        if (failure != null) {
            throw failure;
        }
        return results;
    }

    public static <T> Pair<T> both(Function<Side, T> work, Consumer<PgcmpException> stop) {
        List<T> results = all(List.of(() -> work.apply(Side.ONE), () -> work.apply(Side.TWO)), stop);
        return new Pair<>(results.get(0), results.get(1));
    }

    public static PgcmpException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new PgcmpException("interrupted", cause);
    }
}
