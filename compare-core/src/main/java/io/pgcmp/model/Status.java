package io.pgcmp.model;

import java.util.Locale;

/** The verdict on a table or a run, from best to worst. */
public enum Status {
    MATCH(0),
    INCONCLUSIVE(3),
    DIFFERENT(1),
    ERROR(2);

    private final int exitCode;

    Status(int exitCode) {
        this.exitCode = exitCode;
    }

    public int exitCode() {
        return exitCode;
    }

    public Status worse(Status other) {
        return compareTo(other) >= 0 ? this : other;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
