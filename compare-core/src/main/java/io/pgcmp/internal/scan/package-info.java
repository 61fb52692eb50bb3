/** Finds the rows of a slice that differ between two snapshots, by digest or by blocks. Uses {@code plan}. */
@NullMarked
package io.pgcmp.internal.scan;

import org.jspecify.annotations.NullMarked;
