/**
 * The library's entry point, {@link io.pgcmp.Pgcmp}. It, {@link io.pgcmp.Display} and the packages {@code model},
 * {@code repair} and {@code audit} are the whole API. Anything under {@code internal} may change in any release.
 */
@NullMarked
package io.pgcmp;

import org.jspecify.annotations.NullMarked;
