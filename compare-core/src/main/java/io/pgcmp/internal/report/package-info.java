/**
 * Writes a finished {@link io.pgcmp.model.Result} as the diff file, the summary, the page and metrics, and reads JSON
 * Lines diff files back. {@link io.pgcmp.internal.report.Reports} is the way in. Uses {@code model} and {@code io}.
 */
@NullMarked
package io.pgcmp.internal.report;

import org.jspecify.annotations.NullMarked;
