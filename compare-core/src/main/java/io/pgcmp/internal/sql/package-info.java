/** Opens sessions, aligns their settings, runs SQL on them and cancels it. Uses {@code model}. */
@NullMarked
package io.pgcmp.internal.sql;

import org.jspecify.annotations.NullMarked;
