package io.pgcmp.audit;

import io.pgcmp.model.Units;
import java.time.Duration;

/** Which past runs stay: so many of the newest, or those within an age. */
record Retention(int runs, Duration age) {
    static final Retention DEFAULT = parse("90d");

    /** Reads {@code 90d} or {@code 30 runs}. A bare number could mean either, and a wrong guess would delete runs. */
    static Retention parse(String text) {
        if (text.matches("[1-9]\\d{0,8}\\s*runs?")) {
            return new Retention(Integer.parseInt(text.replaceAll("\\D", "")), Duration.ZERO);
        }
        // Not "m" either, which may be meant as months.
        if (text.matches("[1-9]\\d{0,3}\\s*[hd]")) {
            return new Retention(1, Units.duration(text));
        }
        throw new IllegalArgumentException("expected an age in h or d, such as 90d, or a count, such as 30 runs");
    }

    boolean keeps(int newerRuns, Duration runAge) {
        return newerRuns < runs || (!age.isZero() && runAge.compareTo(age) <= 0);
    }
}
