package io.pgcmp.internal.plan;

import java.time.Duration;

/**
 * How much memory and time one table may take.
 *
 * @param maxBytes of one block, by {@code --mem}
 * @param maxRows of one block, by {@code --rows}
 * @param settleGiven whether the user chose {@code settleTime}
 */
public record TableLimits(long maxBytes, int maxRows, Duration settleTime, boolean settleGiven) {}
