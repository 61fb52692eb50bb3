/**
 * Repairs side 2, or writes a script that would, and takes a repair back from its journal. Uses {@code run} and all that
 * it uses.
 */
@NullMarked
package io.pgcmp.internal.repair;

import org.jspecify.annotations.NullMarked;
