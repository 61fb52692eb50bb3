package io.pgcmp.internal.watch;

import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The options that only a watcher has, or that mean something else to it.
 *
 * @param maxAge how long a table may go without being read in full
 * @param maxSlotWal the most WAL that a slot may keep, in bytes
 * @param maxSilence how long the process may be frozen before the servers drop its slots
 * @param patience how long a check may take before its table stops counting as followed
 */
record WatchSettings(
        Path stateDirectory, Optional<Duration> maxAge, long maxSlotWal, Duration maxSilence, Duration patience) {
    /** For the reading itself, besides the wait for side 2. */
    private static final Duration TIME_TO_CHECK = Duration.ofSeconds(30);

    static WatchSettings of(Request request) {
        for (Option<?> option : Options.NOT_WATCHED) {
            if (request.has(option)) {
                throw new PgcmpException(option + " cannot be used with watch");
            }
        }
        return new WatchSettings(
                request.get(Options.STATE),
                request.find(Options.MAX_AGE),
                request.get(Options.MAX_SLOT_WAL),
                request.get(Options.NET_TIMEOUT).multipliedBy(3),
                request.get(Options.SETTLE).plus(TIME_TO_CHECK));
    }
}
