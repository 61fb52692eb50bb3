/**
 * Compares what is not rows: two catalogs go in, findings come out. A new check is a class beside
 * {@code SequenceCheck} that returns findings, and a line in {@code CatalogChecks.run}. Uses {@code plan}.
 */
@NullMarked
package io.pgcmp.internal.check;

import org.jspecify.annotations.NullMarked;
