/**
 * Runs the comparisons that a configuration file describes, within each server's connection budget, and keeps their
 * history. Uses every package but {@code repair}.
 */
@NullMarked
package io.pgcmp.internal.audit;

import org.jspecify.annotations.NullMarked;
