/**
 * Decides, from the request and the two catalogs, all that needs no rows: which tables are compared, and for each the
 * columns and their common forms, the key, the method, the slices and the notes. {@code ComparisonPlanner} makes a
 * {@code ComparisonPlan}, which later stages only read. Uses {@code catalog} and {@code replication}.
 */
@NullMarked
package io.pgcmp.internal.plan;

import org.jspecify.annotations.NullMarked;
