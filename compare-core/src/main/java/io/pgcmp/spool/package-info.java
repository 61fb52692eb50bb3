/** Keeps any number of differences in constant memory, in one temporary file. Uses {@code model}. */
@NullMarked
package io.pgcmp.spool;

import org.jspecify.annotations.NullMarked;
