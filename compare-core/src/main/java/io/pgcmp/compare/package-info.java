/** Finds the rows of a slice that differ between two snapshots, by digest or by blocks. Uses {@code slice}. */
@NullMarked
package io.pgcmp.compare;

import org.jspecify.annotations.NullMarked;
