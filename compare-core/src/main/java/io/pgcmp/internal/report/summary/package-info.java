/** The JSON summary. */
@NullMarked
package io.pgcmp.internal.report.summary;

import org.jspecify.annotations.NullMarked;
