package io.pgcmp.internal.catalog;

import io.pgcmp.internal.sql.ResultRow;
import java.util.Map;

/**
 * How hard a server is pressed by work that is not pgcmp's. Without {@code pg_read_all_stats} another role's state is
 * hidden, but its open transaction shows in {@code pg_locks}.
 *
 * @param starvedPercent for how much of its time a probe was kept off the CPU; 0 if no other backend was at work
 * @param waitingBackends those that wait for the disk or for a lock on shared memory. Four hidden ones count as one
 */
public record ServerLoad(double starvedPercent, double waitingBackends) {
    public static final ServerLoad IDLE = new ServerLoad(0, 0);

    private static final String COUNT = """
            (SELECT coalesce(floor(sum(CASE WHEN backend_type IS NULL THEN %s * (pid IN (SELECT pid FROM pg_locks WHERE locktype = 'virtualxid'))::int
                                      ELSE (backend_type = 'client backend' AND state = 'active' AND %s)::int END)), 0)::int
             FROM pg_stat_activity
             WHERE datid IS NOT NULL AND usesysid IS NOT NULL AND application_name <> current_setting('application_name'))""";

    /** Counts the active client backends, whatever they wait for. */
    public static final String BUSY_BACKENDS = COUNT.formatted("1", "true");

    /**
     * Reads the clock for about 15 ms, which is longer than a scheduler's time slice, and sums the gaps. So it needs no
     * figure from an idle server to compare with.
     */
    private static final String STARVED =
            """
            CASE WHEN %s > 0 THEN (
              SELECT (100 * date_part('epoch', sum(gap) FILTER (WHERE gap > '20 us')) / nullif(date_part('epoch', sum(gap)), 0))::int
              FROM (SELECT at - lag(at) OVER () AS gap FROM (SELECT clock_timestamp() AS at, generate_series(1, 50000)) ticks) gaps)
            END""".formatted(COUNT.formatted("1", "coalesce(wait_event_type, 'IO') IN ('IO', 'LWLock')"));

    /** The expressions whose values {@link #of} takes. */
    public static final Map<String, String> PROBES =
            Map.of("starved", STARVED, "waiting", COUNT.formatted("0.25", "wait_event_type IN ('IO', 'LWLock')"));

    public static ServerLoad of(ResultRow probed) {
        return new ServerLoad((double) probed.numberOr("starved", 0), (double) probed.numberOr("waiting", 0));
    }

    /** Halfway to a later sample, so that one sample alone decides little. */
    public ServerLoad smoothedWith(ServerLoad later) {
        return new ServerLoad(
                (starvedPercent + later.starvedPercent) / 2, (waitingBackends + later.waitingBackends) / 2);
    }
}
