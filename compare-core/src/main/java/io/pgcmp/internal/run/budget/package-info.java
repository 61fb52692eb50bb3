/**
 * What runs with {@code --max-time} or {@code --max-age} remember from one to the next: how each table is cut, when each
 * slice was compared, and which rows are known to differ. It may use what {@code run} may.
 */
@NullMarked
package io.pgcmp.internal.run.budget;

import org.jspecify.annotations.NullMarked;
