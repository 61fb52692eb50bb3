/** Reads what one server says about itself and its tables, as plain records. Uses {@code sql}. */
@NullMarked
package io.pgcmp.internal.catalog;

import org.jspecify.annotations.NullMarked;
