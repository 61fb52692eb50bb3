/** Keeps past runs, and tells what has changed since the last. */
@NullMarked
package io.pgcmp.internal.audit.history;

import org.jspecify.annotations.NullMarked;
