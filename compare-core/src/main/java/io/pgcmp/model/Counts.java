package io.pgcmp.model;

/** How many rows were read on each side, and how many differ in each way. Unsettled rows count only as unsettled. */
public record Counts(long rows1, long rows2, long changed, long missing, long extra, long unsettled) {
    public static final Counts ZERO = new Counts(0, 0, 0, 0, 0, 0);

    public static Counts ofRows(long rows1, long rows2) {
        return new Counts(rows1, rows2, 0, 0, 0, 0);
    }

    public Counts plus(Counts other) {
        return new Counts(
                rows1 + other.rows1,
                rows2 + other.rows2,
                changed + other.changed,
                missing + other.missing,
                extra + other.extra,
                unsettled + other.unsettled);
    }

    public Counts plus(Difference difference) {
        if (!difference.settled()) {
            return new Counts(rows1, rows2, changed, missing, extra, unsettled + 1);
        }
        return switch (difference.kind()) {
            case CHANGED -> new Counts(rows1, rows2, changed + 1, missing, extra, unsettled);
            case MISSING -> new Counts(rows1, rows2, changed, missing + 1, extra, unsettled);
            case EXTRA -> new Counts(rows1, rows2, changed, missing, extra + 1, unsettled);
        };
    }

    /** The differences known to be real. */
    public long confirmed() {
        return changed + missing + extra;
    }

    /** All the differences that are listed, the unsettled ones too. */
    public long listed() {
        return confirmed() + unsettled;
    }
}
