package io.pgcmp.model;

import java.util.Locale;

/** How rows are compared. Both methods give the same answer. */
public enum Method {
    AUTO,
    DIGEST,
    BLOCKS;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
