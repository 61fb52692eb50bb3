package io.pgcmp.testdata;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for a condition, so that no test has to sleep for a guessed time. */
public final class Await {
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("pg.patience", 60));

    private Await() {}

    /** Returns once the condition holds; fails, naming {@code what}, if it does not within a minute. */
    public static void until(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (long pause = 2; !condition.getAsBoolean(); pause = Math.min(2 * pause, 50)) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new IllegalStateException("waited " + PATIENCE.toSeconds() + " s in vain for: " + what);
            }
            long millis = pause;
            Unchecked.run(() -> Thread.sleep(millis));
        }
    }
}
