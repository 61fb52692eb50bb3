package io.pgcmp.model;

import org.jspecify.annotations.Nullable;

/**
 * What the servers show of how a confirmed difference came about.
 *
 * @param cause null unless they show one
 * @param transaction1 null where side 1 has no row under the key, or several, or one without an {@code xmin}
 * @param transaction2 the same for side 2
 */
public record Evidence(
        @Nullable Cause cause,
        @Nullable Transaction transaction1,
        @Nullable Transaction transaction2) {

    public @Nullable Transaction transaction(Side side) {
        return side == Side.ONE ? transaction1 : transaction2;
    }
}
