package io.pgcmp.internal.schema;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Side;
import org.jspecify.annotations.Nullable;

/** One object as the two sides have it. At least one does. */
record DefinitionPair(@Nullable Definition side1, @Nullable Definition side2) {
    @Nullable
    Definition get(Side side) {
        return side == Side.ONE ? side1 : side2;
    }

    /** Side 1's if there is one. */
    Definition either() {
        return side1 != null ? side1 : requireNonNull(side2);
    }

    /** The side of {@link #either}. */
    Side side() {
        return side1 != null ? Side.ONE : Side.TWO;
    }

    boolean onBothSides() {
        return side1 != null && side2 != null;
    }

    /** Whether the flag is set on each side that has the object. */
    boolean is(Definition.Property flag) {
        return (side1 == null || side1.is(flag)) && (side2 == null || side2.is(flag));
    }
}
