/** Temporary files, spools, atomic output files, lock files and JSON. Uses {@code model}. */
@NullMarked
package io.pgcmp.internal.io;

import org.jspecify.annotations.NullMarked;
