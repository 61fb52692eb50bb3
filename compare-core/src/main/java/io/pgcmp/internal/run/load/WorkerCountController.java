package io.pgcmp.internal.run.load;

import java.time.Duration;

/**
 * Chooses the number of workers from the load. It steps down above one threshold and up below a lower one, and waits
 * after each step, so that it does not swing.
 */
final class WorkerCountController {
    private static final Duration MIN_TIME_BETWEEN_STEPS = Duration.ofSeconds(2);
    private static final long NOTABLE_LAG_BYTES = 16 << 20;
    private static final double SMOOTHING = 0.25;

    private final int minWorkers;
    private final int maxWorkers;
    private final int busyThreshold;
    private int workers;
    private double smoothedBusy;
    private Duration decidedAt = Duration.ZERO;
    private long previousLag = Long.MAX_VALUE;

    /** With {@code busyThreshold} other backends at work, a server is taken to have no room. */
    WorkerCountController(int minWorkers, int maxWorkers, int busyThreshold, int busyNow) {
        this.minWorkers = Math.min(minWorkers, maxWorkers);
        this.maxWorkers = maxWorkers;
        this.busyThreshold = busyThreshold;
        smoothedBusy = busyNow;
        workers = busyNow >= busyThreshold ? this.minWorkers : maxWorkers;
    }

    int workers() {
        return workers;
    }

    /** {@code now} is the time since this was made. */
    void observe(int busyNow, long lagBytes, int freeConnections, Duration now) {
        smoothedBusy += SMOOTHING * (busyNow - smoothedBusy);
        if (now.minus(decidedAt).compareTo(MIN_TIME_BETWEEN_STEPS) < 0) {
            return;
        }
        if (smoothedBusy >= busyThreshold
                || freeConnections <= 0
                || (lagBytes > NOTABLE_LAG_BYTES && lagBytes > previousLag)) {
            workers = Math.max(minWorkers, workers / 2);
        } else if (smoothedBusy < busyThreshold / 2.0 && freeConnections > 2 && lagBytes < NOTABLE_LAG_BYTES / 2) {
            workers = Math.min(maxWorkers, workers + 1);
        }
        decidedAt = now;
        previousLag = lagBytes;
    }
}
