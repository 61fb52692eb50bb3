/** Text that goes to a server or a terminal: the one SQL quoter, names, units and escaping. Uses no other package. */
@NullMarked
package io.pgcmp.internal.text;

import org.jspecify.annotations.NullMarked;
