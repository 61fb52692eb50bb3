package io.pgcmp.compare;

import io.pgcmp.connect.Connections;
import io.pgcmp.model.Listener;
import io.pgcmp.slice.Progress;
import io.pgcmp.slice.Throttle;
import io.pgcmp.spool.Scratch;

/** What the workers of one run share. */
public record Workplace(
        Connections connections,
        Scratch scratch,
        Throttle throttle,
        Progress progress,
        Listener listener,
        Purpose purpose) {
    /** What the differences are wanted for. */
    public enum Purpose {
        REPORT,
        /** They are also looked up again by key. */
        LOOKUP,
        /** They are only looked up again, so their rows need not be the real ones. */
        KEYS
    }

    public Workplace with(Purpose other) {
        return new Workplace(connections, scratch, throttle, progress, listener, other);
    }
}
