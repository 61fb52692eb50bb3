package io.pgcmp.internal.plan;

import java.time.Duration;
import java.util.Optional;

/**
 * What {@code --max-time} and {@code --max-age} allow.
 *
 * @param maxTime empty if the run compares whatever is too old, however long that takes
 * @param maxAge zero if only what this run compares counts
 */
public record Budget(Optional<Duration> maxTime, Duration maxAge) {
    /** How many runs it takes to compare so many bytes at this rate; 0 if a run has no limit. */
    public double runs(long bytes, long bytesPerSecond) {
        return maxTime.map(time -> 1000.0 * (double) bytes / (double) bytesPerSecond / (double) time.toMillis())
                .orElse(0.0);
    }
}
