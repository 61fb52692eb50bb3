package io.pgcmp.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a watcher's proof has come. The {@link Result} that holds it has the differences that are open now.
 *
 * @param verifiedLsn side 1's LSN up to which every change has been checked; null until the first pass ends, and again
 *     after a gap in a stream
 * @param verifiedAt when side 1 was at the last such LSN; null until the first pass ends
 * @param lag the time since then, or since the watcher started
 * @param unproven the tables that no stream vouches for just now, and that are therefore compared in full
 */
public record WatchStatus(
        @Nullable String verifiedLsn, @Nullable Instant verifiedAt, Duration lag, List<UnprovenTable> unproven) {

    /**
     * A table that has to be compared in full.
     *
     * @param reason words for a person. The wording may change
     */
    public record UnprovenTable(String table, String reason) {}
}
