/** Reads given keys again on both sides, and decides whether their difference is still in flight. Uses {@code plan}. */
@NullMarked
package io.pgcmp.internal.recheck;

import org.jspecify.annotations.NullMarked;
