package io.pgcmp.internal.audit.history;

import io.pgcmp.internal.text.Units;
import java.time.Duration;

/** Which past runs stay: so many of the newest, or those within an age. */
public record RetentionPolicy(int runs, Duration age) {
    public static final RetentionPolicy DEFAULT = parse("90d");

    /** Reads {@code 90d} or {@code 30 runs}. A bare number could mean either, and a wrong guess would delete runs. */
    public static RetentionPolicy parse(String typed) {
        String text = typed.replaceAll("\\h", " "); // Text that was pasted may hold a no-break space.
        if (text.matches("[1-9]\\d{0,8}\\s*runs?")) {
            return new RetentionPolicy(Integer.parseInt(text.replaceAll("\\D", "")), Duration.ZERO);
        }
        // Not "m" either, which may be meant as months.
        if (text.matches("[1-9]\\d{0,3}\\s*[hd]")) {
            return new RetentionPolicy(1, Units.duration(text));
        }
        throw new IllegalArgumentException("expected an age in h or d, such as 90d, or a count, such as 30 runs");
    }

    boolean keeps(int newerRuns, Duration runAge) {
        return newerRuns < runs || (!age.isZero() && runAge.compareTo(age) <= 0);
    }
}
