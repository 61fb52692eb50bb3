package io.pgcmp.internal.concurrent;

import java.time.Duration;

/** When a wait ends, on the monotonic clock. Immutable. */
public record Deadline(Stopwatch start, Duration timeout) {
    public static Deadline after(Duration timeout) {
        return new Deadline(Stopwatch.start(), timeout);
    }

    public boolean hasPassed() {
        return remaining().isZero();
    }

    /** Never negative. */
    public Duration remaining() {
        Duration left = timeout.minus(start.elapsed());
        return left.isNegative() ? Duration.ZERO : left;
    }

    public Deadline plus(Duration more) {
        return new Deadline(start, timeout.plus(more));
    }
}
