package io.pgcmp.model;

import java.time.Duration;
import java.time.Instant;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How much of a table, or of all tables, has been compared lately. Only a run with {@code --max-time} or
 * {@code --max-age} has one. The sizes are estimates.
 *
 * @param verifiedAt when the oldest slice was compared; null while some part never has been
 * @param maxAge how long before the run's start a comparison still counts; zero without {@code --max-age}
 * @param coveredBytes how many of the {@code bytes} were compared within {@code maxAge}
 * @param comparedBytes how many of them this run compared
 */
public record Coverage(
        @Nullable Instant verifiedAt, Duration maxAge, long bytes, long coveredBytes, long comparedBytes) {

    /** Without this, the verdict is at best inconclusive. */
    public boolean isComplete() {
        return coveredBytes == bytes;
    }

    /** From 0 to 1, rounded down to four places so that only a complete coverage gives 1. */
    public double share() {
        return isComplete() ? 1 : Math.min(9999, Math.floor(1e4 * (double) coveredBytes / (double) bytes)) / 1e4;
    }

    /** How many runs like this one it takes to compare everything once. Empty if this one compared nothing. */
    public OptionalLong runsNeeded() {
        return comparedBytes == 0 ? OptionalLong.empty() : OptionalLong.of(-Math.floorDiv(-bytes, comparedBytes));
    }

    public Coverage plus(Coverage other) {
        Instant others = other.verifiedAt;
        return new Coverage(
                verifiedAt == null || (others != null && verifiedAt.isBefore(others)) ? verifiedAt : others,
                maxAge,
                bytes + other.bytes,
                coveredBytes + other.coveredBytes,
                comparedBytes + other.comparedBytes);
    }
}
