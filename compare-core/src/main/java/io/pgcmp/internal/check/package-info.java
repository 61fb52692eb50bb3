/** Compares what is not rows: two catalogs go in, findings come out. Uses {@code plan}. */
@NullMarked
package io.pgcmp.internal.check;

import org.jspecify.annotations.NullMarked;
