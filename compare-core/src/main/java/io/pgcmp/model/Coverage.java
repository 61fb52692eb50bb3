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
 * @param bytesEachRun how much of all tables a run compares, on the average of the last few
 */
public record Coverage(
        @Nullable Instant verifiedAt,
        Duration maxAge,
        long bytes,
        long coveredBytes,
        long comparedBytes,
        long bytesEachRun) {

    /** For a run that knows of no others. */
    public Coverage(@Nullable Instant verifiedAt, Duration maxAge, long bytes, long coveredBytes, long comparedBytes) {
        this(verifiedAt, maxAge, bytes, coveredBytes, comparedBytes, comparedBytes);
    }

    /** Without this, the verdict is at best inconclusive. */
    public boolean isComplete() {
        return coveredBytes == bytes;
    }

    /** From 0 to 1, rounded down to four places so that only a complete coverage gives 1. */
    public double share() {
        return isComplete() ? 1 : Math.min(9999, Math.floor(1e4 * (double) coveredBytes / (double) bytes)) / 1e4;
    }

    /** How many runs it takes to compare all the {@code bytes} once. Empty if the last runs compared nothing. */
    public OptionalLong runsNeeded() {
        return bytesEachRun == 0 ? OptionalLong.empty() : OptionalLong.of(-Math.floorDiv(-bytes, bytesEachRun));
    }

    public Coverage plus(Coverage other) {
        Instant others = other.verifiedAt;
        return new Coverage(
                verifiedAt == null || (others != null && verifiedAt.isBefore(others)) ? verifiedAt : others,
                maxAge,
                bytes + other.bytes,
                coveredBytes + other.coveredBytes,
                comparedBytes + other.comparedBytes,
                Math.max(bytesEachRun, other.bytesEachRun));
    }

    public Coverage withBytesEachRun(long average) {
        return new Coverage(verifiedAt, maxAge, bytes, coveredBytes, comparedBytes, average);
    }
}
