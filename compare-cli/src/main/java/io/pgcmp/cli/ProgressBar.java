package io.pgcmp.cli;

import io.pgcmp.Display;
import java.time.Duration;

/** Draws how far a run has come, with its average rate and the time that is left at that rate. */
final class ProgressBar {
    private static final int WIDTH = 24;

    private final long started = System.nanoTime();

    String line(long done, long total, long nanos) {
        int filled = (int) (WIDTH * done / total);
        double rate = (double) done * 1e9 / (double) Math.max(1, nanos - started);
        String bar = "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + 100 * done / total + "% of "
                + Display.size(total);
        return done == 0
                ? bar
                : bar + ", " + Display.size((long) rate) + "/s, about "
                        + Display.time(Duration.ofSeconds(1 + (long) ((double) (total - done) / rate))) + " left";
    }
}
