/** The options and results of repair and undo. */
@NullMarked
package io.pgcmp.repair;

import org.jspecify.annotations.NullMarked;
