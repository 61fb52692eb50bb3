/** JMH benchmarks of the client's hot paths. An operation is one row, so {@code gc.alloc.rate.norm} is bytes a row. */
@NullMarked
package io.pgcmp.bench.jmh;

import org.jspecify.annotations.NullMarked;
