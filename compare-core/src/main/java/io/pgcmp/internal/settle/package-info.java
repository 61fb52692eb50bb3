/**
 * Drops the differences that replication was still carrying, and confirms the rest. Start at {@code Settler}; the rule
 * itself is {@code recheck.InFlightRule}. Uses {@code recheck} and {@code scan}.
 */
@NullMarked
package io.pgcmp.internal.settle;

import org.jspecify.annotations.NullMarked;
