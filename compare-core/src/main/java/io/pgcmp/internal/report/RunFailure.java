package io.pgcmp.internal.report;

import java.time.Duration;
import java.time.Instant;

/**
 * A run that failed as a whole, and so has no result.
 *
 * @param error as {@link io.pgcmp.model.PgcmpException#describe} gives it
 */
public record RunFailure(Instant started, Duration elapsed, String error) {}
