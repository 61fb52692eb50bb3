package io.pgcmp.internal.watch;

import io.pgcmp.model.Pair;
import java.time.Instant;

/**
 * One reading of both streams and both catalogs. All that either side had committed at its time has been handed to the
 * tables, and is visible. They are numbered in order.
 *
 * @param lsns negative where they were not read, or the server does not tell
 */
record Generation(long number, Pair<Long> lsns, Instant time) {}
