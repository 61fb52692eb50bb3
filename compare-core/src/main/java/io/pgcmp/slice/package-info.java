/** Cuts tables into independent pieces of work, and paces and counts that work. Uses {@code plan}. */
@NullMarked
package io.pgcmp.slice;

import org.jspecify.annotations.NullMarked;
