package io.pgcmp.model;

import org.jspecify.annotations.Nullable;

/** Hears how a run is going. Called from any thread; must return quickly. */
public interface Listener {
    Listener NONE = new Listener() {};

    /** Whether it is worth a short extra query to tell how far a long scan has come. */
    default boolean showsProgress() {
        return false;
    }

    /** How many of the bytes that the tables take on side 1 have been compared. The total is an estimate. */
    default void progress(long doneBytes, long totalBytes) {}

    /** Comes before each call of {@link #progress}: what rows are waiting for in order to settle, or null if none are. */
    default void waiting(@Nullable String reason) {}

    /** The run waits or retries, for this reason. */
    default void notice(String message) {}

    /** What a watcher knows now, about once a second. The differences can be read only during the call. */
    default void watching(Result status) {}
}
