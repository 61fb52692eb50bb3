/**
 * Throw-away PostgreSQL servers, what stands in front of them, data sets and the demo. Start at {@link
 * io.pgcmp.testdata.Sides}. Uses nothing of compare-core, so that a fault there cannot hide in a test's set-up.
 */
@NullMarked
package io.pgcmp.testdata;

import org.jspecify.annotations.NullMarked;
