package io.pgcmp.model;

import java.util.Locale;

/** Why a row differs, where the servers show it. Files hold these names in lower case, so none is ever renamed. */
public enum Cause {
    /** Side 2's row was last written by a client, a load or a repair there, while a subscription fed the table. */
    WRITTEN_ON_SIDE2,
    /** Side 1 wrote the row, and side 2 has not applied that. */
    NOT_APPLIED;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
