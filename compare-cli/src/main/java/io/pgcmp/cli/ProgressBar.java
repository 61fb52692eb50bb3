package io.pgcmp.cli;

import io.pgcmp.Display;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Draws how far a run has come, with its average rate and the time that is left at that rate. */
final class ProgressBar {
    private static final int WIDTH = 24;

    /** After so long without progress, as behind a lock or a busy server, the rate says nothing of the time left. */
    private static final Duration MAX_STANDSTILL = Duration.ofSeconds(2);

    /** Rows may have to settle after the scan, for longer than this, so its last seconds are not counted down. */
    private static final long MIN_SECONDS_LEFT = 5;

    private final long started = System.nanoTime();
    private long lastDone;
    private long lastMoved = started;

    /** A run that waits has no time left to tell, so the reason takes its place. */
    String line(long done, long total, @Nullable String awaited, long nanos) {
        if (done != lastDone) {
            lastDone = done;
            lastMoved = nanos;
        }
        int filled = (int) (WIDTH * done / Math.max(1, total));
        String bar =
                "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + 100 * done / Math.max(1, total) + "%";
        if (awaited != null) {
            return bar + ", waiting: " + Display.printable(awaited);
        }
        bar += " of " + Display.size(total);
        Duration standstill = Duration.ofNanos(nanos - lastMoved);
        if (standstill.compareTo(MAX_STANDSTILL) > 0) {
            return bar + ", unchanged for " + Display.time(Duration.ofSeconds(standstill.toSeconds()));
        }
        double rate = (double) done * 1e9 / (double) Math.max(1, nanos - started);
        if (done == 0) {
            return bar;
        }
        bar += ", " + Display.size((long) rate) + "/s";
        long left = 1 + (long) ((double) (total - done) / rate);
        return left < MIN_SECONDS_LEFT ? bar : bar + ", about " + Display.time(Duration.ofSeconds(left)) + " left";
    }
}
