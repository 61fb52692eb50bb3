/** Prometheus text files. */
@NullMarked
package io.pgcmp.internal.report.metrics;

import org.jspecify.annotations.NullMarked;
