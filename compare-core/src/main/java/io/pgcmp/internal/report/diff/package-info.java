/** The diff file in its two forms, the merging of shards, and an audit's file of changes. */
@NullMarked
package io.pgcmp.internal.report.diff;

import org.jspecify.annotations.NullMarked;
