/** Drops the differences that replication was still carrying, and confirms the rest. Uses {@code scan}. */
@NullMarked
package io.pgcmp.internal.settle;

import org.jspecify.annotations.NullMarked;
