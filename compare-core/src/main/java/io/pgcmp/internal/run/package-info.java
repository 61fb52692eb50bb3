/**
 * Drives a comparison through the stages: one pool of workers for all tables, retries, saved state, shards, and
 * yielding to the servers' other work. Uses {@code settle} and {@code report}.
 */
@NullMarked
package io.pgcmp.internal.run;

import org.jspecify.annotations.NullMarked;
