/**
 * Decides from the two catalogs which tables are compared, and for each the columns, their common forms, the key, the
 * notes and the SQL. Does no I/O. Uses {@code catalog}.
 */
@NullMarked
package io.pgcmp.internal.plan;

import org.jspecify.annotations.NullMarked;
