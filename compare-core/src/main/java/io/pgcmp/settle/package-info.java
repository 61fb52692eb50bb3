/** Drops the differences that replication was still carrying, and confirms the rest. Uses {@code compare}. */
@NullMarked
package io.pgcmp.settle;

import org.jspecify.annotations.NullMarked;
