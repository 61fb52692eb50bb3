package io.pgcmp.internal.run.load;

/**
 * Chooses the number of workers from the load. It steps down above one threshold and up below a lower one, and rests
 * after each step, so that it does not swing.
 */
final class WorkerCountController {
    private static final long REST_NANOS = 2_000_000_000;
    private static final long NOTABLE_LAG_BYTES = 16 << 20;
    private static final double SMOOTHING = 0.25;

    private final int least;
    private final int most;
    private final int crowded;
    private int workers;
    private double busy;
    private long decidedAt;
    private long lagThen = Long.MAX_VALUE;

    /** With {@code crowded} other backends at work, a server is taken to have no room. */
    WorkerCountController(int least, int most, int crowded, int busyNow, long nanos) {
        this.least = Math.min(least, most);
        this.most = most;
        this.crowded = crowded;
        busy = busyNow;
        workers = busyNow >= crowded ? this.least : most;
        decidedAt = nanos;
    }

    int workers() {
        return workers;
    }

    void observe(int busyNow, long lagBytes, int freeConnections, long nanos) {
        busy += SMOOTHING * (busyNow - busy);
        if (nanos - decidedAt < REST_NANOS) {
            return;
        }
        if (busy >= crowded || freeConnections <= 0 || (lagBytes > NOTABLE_LAG_BYTES && lagBytes > lagThen)) {
            workers = Math.max(least, workers / 2);
        } else if (busy < crowded / 2.0 && freeConnections > 2 && lagBytes < NOTABLE_LAG_BYTES / 2) {
            workers = Math.min(most, workers + 1);
        }
        decidedAt = nanos;
        lagThen = lagBytes;
    }
}
