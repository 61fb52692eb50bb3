/** Writes and reads the journal of old rows. */
@NullMarked
package io.pgcmp.internal.repair.journal;

import org.jspecify.annotations.NullMarked;
