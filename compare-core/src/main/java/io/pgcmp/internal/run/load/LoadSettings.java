package io.pgcmp.internal.run.load;

import io.pgcmp.internal.scan.Throttle;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import java.time.Duration;
import java.util.Optional;

/** How much load the user allows a run to put on the servers. */
public record LoadSettings(
        Optional<Integer> jobs,
        int minJobs,
        Optional<Integer> maxActive,
        Optional<Long> maxLagBytes,
        Optional<Long> maxBytesPerSecond,
        Duration maxSnapshot,
        Duration lockTimeout) {

    public static LoadSettings of(Request request) {
        return new LoadSettings(
                request.find(Options.JOBS),
                request.get(Options.MIN_JOBS),
                request.find(Options.MAX_ACTIVE),
                request.find(Options.MAX_LAG),
                request.find(Options.MAX_RATE),
                request.get(Options.MAX_SNAPSHOT),
                request.get(Options.LOCK_TIMEOUT));
    }

    /** Whether there is a limit that only the monitor can keep. */
    boolean needsMonitor() {
        return maxActive.isPresent() || maxLagBytes.isPresent();
    }

    /** Until the monitor has measured them, the load and the lag are taken to be over their limits. */
    public Throttle throttle(SessionPool sessionPool) {
        return new Throttle(sessionPool, maxBytesPerSecond.orElse(0L), maxSnapshot, needsMonitor());
    }
}
