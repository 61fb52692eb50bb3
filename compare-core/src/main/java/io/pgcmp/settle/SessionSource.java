package io.pgcmp.settle;

import io.pgcmp.connect.Sessions;
import java.time.Duration;
import java.util.function.Function;

/** Lends sessions for one step of settling at a time, so that other slices can use them while this one waits. */
public interface SessionSource {
    <T> T with(Function<Sessions, T> step);

    /** Call between steps. Returns how many more nanoseconds it took to get a worker again. */
    long rest(Duration time);

    /** How many slices are resting. */
    default int resting() {
        return 0;
    }
}
