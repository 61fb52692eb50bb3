package io.pgcmp;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs a test's work on a thread of its own, since it may block for long. */
public final class Background {
    private Background() {}

    public static <T> CompletableFuture<T> start(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }
}
