/**
 * Reads given keys again on both sides ({@code KeyObserver}), and decides whether their difference is drift or still in
 * flight ({@code InFlightRule}). Settling, repair and {@code --from} share it. Uses {@code plan}.
 */
@NullMarked
package io.pgcmp.internal.recheck;

import org.jspecify.annotations.NullMarked;
