/** Reads what one server says about itself, its tables and its replication, as plain records. Uses {@code sql}. */
@NullMarked
package io.pgcmp.internal.catalog;

import org.jspecify.annotations.NullMarked;
