package io.pgcmp.internal.plan;

import java.time.Duration;
import java.util.Optional;

/**
 * What {@code --max-time} and {@code --max-age} allow.
 *
 * @param maxTime empty if the run compares whatever is too old, however long that takes
 * @param maxAge zero if only what this run compares counts
 */
public record Budget(Optional<Duration> maxTime, Duration maxAge) {}
