package io.pgcmp.model;

import java.util.Locale;

/** Why a row differs, where the servers show it. Files hold these names in lower case, so none is ever renamed. */
public enum Cause {
    /** Side 2's row was written by a session of side 2's own, while a subscription fed the table. */
    WRITTEN_ON_SIDE2,
    /** Side 1 wrote or removed the row, and side 2 has not applied that. */
    NOT_APPLIED;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
