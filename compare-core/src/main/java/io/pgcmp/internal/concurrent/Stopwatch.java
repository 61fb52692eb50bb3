package io.pgcmp.internal.concurrent;

import java.time.Duration;

/** Measures the time since a moment on the monotonic clock. Immutable. */
public record Stopwatch(long startNanos) {
    public static Stopwatch start() {
        return new Stopwatch(System.nanoTime());
    }

    public Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    /** How much later than the other this one was started. */
    public Duration since(Stopwatch earlier) {
        return Duration.ofNanos(startNanos - earlier.startNanos);
    }
}
