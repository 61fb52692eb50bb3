package io.pgcmp.internal.settle;

import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import java.time.Duration;
import java.util.function.Function;

/** Lends sessions for one step of settling at a time, so that other slices can use them while this one waits. */
public interface SessionSource {
    <T> T with(Function<SessionPair, T> step);

    /** Call between steps. Returns how much longer it took to get a worker slot again. */
    Duration sleep(Duration time);

    /** How many slices are in {@link #sleep}. */
    default int waitingSlices() {
        return 0;
    }

    /** Keeps the same sessions while it waits. */
    static SessionSource of(SessionPair sessions, SessionPool sessionPool) {
        return new SessionSource() {
            @Override
            public <T> T with(Function<SessionPair, T> step) {
                return step.apply(sessions);
            }

            @Override
            public Duration sleep(Duration time) {
                sessionPool.sleep(time);
                return Duration.ZERO;
            }
        };
    }
}
