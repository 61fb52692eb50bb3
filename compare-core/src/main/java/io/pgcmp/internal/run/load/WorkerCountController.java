package io.pgcmp.internal.run.load;

import io.pgcmp.internal.catalog.ServerLoad;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.Optional;

/**
 * Chooses the number of workers from the pressure on the servers. It steps down above a threshold and up below half of it,
 * and waits after each step, so that it does not swing.
 */
final class WorkerCountController {
    private static final Duration MIN_TIME_BETWEEN_STEPS = Duration.ofSeconds(2);
    private static final long NOTABLE_LAG_BYTES = 16 << 20;
    private static final int MAX_STARVED_PERCENT = 30;

    private final int minWorkers;
    private final int maxWorkers;
    private final int maxWaiting;
    private int workers;
    private Pair<ServerLoad> load;
    private Optional<String> reason;
    private Duration decidedAt = Duration.ZERO;
    private long previousLag = Long.MAX_VALUE;

    /** With {@code maxWaiting} other backends waiting for its disk or memory, a server is taken to have no room. */
    WorkerCountController(int minWorkers, int maxWorkers, int maxWaiting, Pair<ServerLoad> load) {
        this.minWorkers = Math.min(minWorkers, maxWorkers);
        this.maxWorkers = maxWorkers;
        this.maxWaiting = maxWaiting;
        this.load = load;
        reason = pressure(1);
        workers = reason.isPresent() ? this.minWorkers : maxWorkers;
    }

    int workers() {
        return workers;
    }

    /** Whether the load can change the number at all. */
    boolean canYield() {
        return minWorkers < maxWorkers;
    }

    /** Why there are fewer workers than there may be, if that is so. */
    Optional<String> reason() {
        return reason.filter(any -> workers < maxWorkers);
    }

    void observe(Pair<ServerLoad> now) {
        load = Pair.of(side -> load.get(side).smoothedWith(now.get(side)));
    }

    /** {@code now} is the time since this was made. */
    void decide(long lagBytes, long freeConnections, Duration now) {
        if (now.minus(decidedAt).compareTo(MIN_TIME_BETWEEN_STEPS) < 0) {
            return;
        }
        boolean fallsBehind = lagBytes > NOTABLE_LAG_BYTES && lagBytes > previousLag;
        Optional<String> stepDown = pressure(1)
                .or(() -> Optional.of("a server has no free connection").filter(any -> freeConnections <= 0))
                .or(() -> Optional.of("side 2 is falling behind").filter(any -> fallsBehind));
        if (stepDown.isPresent()) {
            reason = stepDown;
            workers = Math.max(minWorkers, workers / 2);
        } else if (pressure(0.5).isEmpty() && freeConnections > 2 && lagBytes < NOTABLE_LAG_BYTES / 2) {
            workers = Math.min(maxWorkers, workers + 1);
        }
        decidedAt = now;
        previousLag = lagBytes;
    }

    /** What has reached this fraction of its threshold. */
    private Optional<String> pressure(double fraction) {
        for (Side side : Side.values()) {
            if (load.get(side).starvedPercent() >= fraction * MAX_STARVED_PERCENT) {
                return Optional.of(side + " is short of CPU for its other work");
            }
            if (load.get(side).waitingBackends() >= fraction * maxWaiting) {
                return Optional.of(side + " has many other backends that may be waiting for its disk");
            }
        }
        return Optional.empty();
    }
}
