/**
 * Keeps a comparison true while both sides change, by re-checking the keys that their change streams name, and hands
 * that proof to another process. Start at {@code WatchRun} and {@code WatchProof}. Uses {@code run} and {@code settle}.
 */
@NullMarked
package io.pgcmp.internal.watch;

import org.jspecify.annotations.NullMarked;
