/** Takes a repair back from its journal. */
@NullMarked
package io.pgcmp.internal.repair.undo;

import org.jspecify.annotations.NullMarked;
