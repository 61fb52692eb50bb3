/** SQL expressions that make a column comparable across types, encodings and settings. Uses {@code catalog}. */
@NullMarked
package io.pgcmp.internal.plan.types;

import org.jspecify.annotations.NullMarked;
