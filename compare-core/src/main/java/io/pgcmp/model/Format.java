package io.pgcmp.model;

import java.util.Locale;

/** The form of the diff file. */
public enum Format {
    TEXT,
    JSONL;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
