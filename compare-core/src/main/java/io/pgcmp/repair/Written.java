package io.pgcmp.repair;

/** How many rows were written in each way. A sequence that was moved counts as updated. */
public record Written(long inserted, long updated, long deleted) {
    public static final Written NONE = new Written(0, 0, 0);

    public Written plus(Written other) {
        return new Written(inserted + other.inserted, updated + other.updated, deleted + other.deleted);
    }

    public long total() {
        return inserted + updated + deleted;
    }
}
