/**
 * The library's entry point, {@link io.pgcmp.Pgcmp}. With the values in {@code io.pgcmp.model} it is the whole public
 * API; the other packages are internal.
 */
@NullMarked
package io.pgcmp;

import org.jspecify.annotations.NullMarked;
