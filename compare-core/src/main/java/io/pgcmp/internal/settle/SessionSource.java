package io.pgcmp.internal.settle;

import io.pgcmp.internal.sql.SessionPair;
import java.time.Duration;
import java.util.function.Function;

/** Lends sessions for one step of settling at a time, so that other slices can use them while this one waits. */
public interface SessionSource {
    <T> T with(Function<SessionPair, T> step);

    /** Call between steps. Returns how many more nanoseconds it took to get a worker again. */
    long rest(Duration time);

    /** How many slices are resting. */
    default int resting() {
        return 0;
    }
}
