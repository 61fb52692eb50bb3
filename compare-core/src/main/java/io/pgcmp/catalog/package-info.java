/** Reads what one server says about itself, its tables and its replication, as plain records. Uses {@code connect}. */
@NullMarked
package io.pgcmp.catalog;

import org.jspecify.annotations.NullMarked;
