/** Threads and the monotonic clock: the worker pool, deadlines and stopwatches. Uses {@code model}. */
@NullMarked
package io.pgcmp.internal.concurrent;

import org.jspecify.annotations.NullMarked;
