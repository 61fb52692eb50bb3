/** Temporary files, spools, output files and their paths, lock files and JSON. Uses {@code text} and {@code model}. */
@NullMarked
package io.pgcmp.internal.io;

import org.jspecify.annotations.NullMarked;
