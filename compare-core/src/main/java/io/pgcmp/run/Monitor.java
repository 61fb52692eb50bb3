package io.pgcmp.run;

import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.compare.Workplace;
import io.pgcmp.connect.Connections;
import io.pgcmp.connect.Failures;
import io.pgcmp.connect.Fields;
import io.pgcmp.connect.Sessions;
import io.pgcmp.connect.Settings;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import io.pgcmp.model.Units;
import io.pgcmp.replication.ReplicationProgress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks at both servers a few times a second. It sets the throttle, lets go of locks that
 * DDL is waiting for, and tells the watchdog which of pgcmp's backends are at work.
 */
final class Monitor {
    private static final Duration INTERVAL = Duration.ofMillis(333);

    /** A run that is over by then never pays for the extra connections. */
    private static final Duration FIRST_LOOK = Duration.ofMillis(500);

    private static final String QUERY = """
            SELECT %s AS busy, %s AS free, %s AS written,
                   (SELECT min(confirmed_flush_lsn - '0/0') FROM pg_replication_slots WHERE slot_name = ANY (%s::name[])) AS confirmed,
                   ARRAY(SELECT pid::text FROM pg_stat_get_activity(NULL) WHERE wait_event_type IS DISTINCT FROM 'Client') AS working,
                   ARRAY(SELECT unnest(pg_blocking_pids(pid))::text FROM pg_locks
                         WHERE NOT granted AND locktype = 'relation' AND mode = 'AccessExclusiveLock') AS blocking""";

    private final Request request;
    private final Workplace workplace;
    private final Watchdog watchdog;
    private final Pace pace;

    private final boolean standby;
    private final boolean limited;
    private final boolean possible;
    private final int jobs;
    private boolean enforcing;
    private String holding = "";

    /** Null until the catalogs have been read. */
    private volatile @Nullable List<String> slots;

    Monitor(Request request, Pair<ServerFacts> servers, Workplace workplace, Watchdog watchdog) {
        this.request = request;
        this.workplace = workplace;
        this.watchdog = watchdog;

        standby = servers.map(ServerFacts::system).same() && servers.side2().inRecovery();
        limited = request.has(Options.MAX_ACTIVE) || request.has(Options.MAX_LAG);

        int quarter = Math.max(
                2, Math.min(servers.side1().parallelWorkers(), servers.side2().parallelWorkers()) / 4);
        // One connection is open already, and one is always left free. Two sides in one cluster share theirs.
        boolean oneCluster = servers.map(ServerFacts::system).same()
                && servers.map(ServerFacts::inRecovery).same();
        int spare = (Math.min(servers.side1().freeConnections(), servers.side2().freeConnections()) - 1)
                / (oneCluster ? 2 : 1);
        possible = spare >= 1;
        jobs = Math.max(1, Math.min(request.find(Options.JOBS).orElse(Math.min(8, quarter)), spare));
        int busy = Math.max(servers.side1().busyBackends(), servers.side2().busyBackends());
        pace = new Pace(request.get(Options.MIN_JOBS), jobs, quarter, busy, System.nanoTime());
        workplace.throttle().setWorkers(pace.workers());

        if (limited && !possible) {
            throw new PgcmpException(
                    "--max-active and --max-lag need a second connection, but a server has none to spare");
        }
    }

    /** The most workers: {@code --jobs}, or fewer where a server is short of connections. */
    int jobs() {
        return jobs;
    }

    void measureLagBy(List<String> slotsOfSide1) {
        if (request.has(Options.MAX_LAG) && slotsOfSide1.isEmpty() && !standby) {
            throw new PgcmpException(
                    "--max-lag needs a lag to measure, but side 2 neither subscribes to side 1 nor is its standby");
        }
        slots = slotsOfSide1;
    }

    /** Goes on until the run is stopped. */
    void run() {
        Connections connections = workplace.connections();
        watchdog.expectNews(possible);
        connections.sleep(limited ? Duration.ZERO : FIRST_LOOK);
        long seenAt = System.nanoTime();
        while (possible) {
            try {
                // Borrowed for each look, so that on a server short of connections it never keeps a worker out.
                connections.with(this::look);
                seenAt = System.nanoTime();
            } catch (PgcmpException e) {
                connections.checkRunning();
                // A server that refuses the monitor is alive; one that is gone will fail the workers too.
                watchdog.expectNews(Failures.lostServer(e));
                if (limited
                        && (!Failures.passing(e) || System.nanoTime() - seenAt > Retry.MOST_UNREACHABLE.toNanos())) {
                    connections.stop(e); // The limit can be neither kept nor lifted.
                }
                if (e.sqlState().equals(Failures.TOO_MANY_CONNECTIONS)) {
                    steer(0, 0, 0);
                }
                connections.sleep(INTERVAL);
            }
            connections.sleep(limited && !enforcing ? INTERVAL.dividedBy(10) : INTERVAL);
        }
    }

    private boolean look(Sessions sessions) {
        Settings settings = Settings.plain(request.get(Options.LOCK_TIMEOUT));
        List<String> known = slots;
        String query = QUERY.formatted(
                ServerFacts.BUSY_BACKENDS,
                ServerFacts.FREE_CONNECTIONS,
                ReplicationProgress.WRITTEN,
                Sql.array(known == null ? List.<String>of() : known));
        Pair<Fields> seen = sessions.both(session -> {
            Fields row = session.once(settings, query).get(0);
            protect(session.side(), row);
            return row;
        });
        watchdog.expectNews(true);
        String confirmed = standby ? seen.side2().text("written") : seen.side1().optional("confirmed");
        long lag = confirmed == null ? 0 : Math.max(0, seen.side1().number("written") - Long.parseLong(confirmed));
        Pair<Long> busy = seen.map(row -> row.number("busy"));
        steer(
                Math.max(busy.side1(), busy.side2()),
                lag,
                Math.min(seen.side1().number("free"), seen.side2().number("free")));
        enforcing = known != null;
        if (enforcing) {
            enforce(busy, lag);
        }
        return true;
    }

    private void steer(long busy, long lag, long freeConnections) {
        pace.observe((int) busy, lag, (int) freeConnections, System.nanoTime());
        workplace.throttle().setWorkers(pace.workers());
        if (freeConnections <= 0) {
            workplace.connections().closeIdle();
        }
    }

    private void protect(Side side, Fields seen) {
        Set<String> working = Set.copyOf(seen.list("working"));
        for (Connections.Lent lent : workplace.connections().lent(side)) {
            String pid = Long.toString(lent.backendPid());
            if (seen.list("blocking").contains(pid)) {
                // Else the application would queue behind the DDL, which queues behind pgcmp.
                lent.owner()
                        .abort(new PgcmpException(
                                        "let go of a table on " + side + " that another session is waiting to lock")
                                .sqlState(Failures.SERIALIZATION_FAILURE));
            } else if (working.contains(pid)) {
                watchdog.sawAtWork(lent.session());
            }
        }
    }

    private void enforce(Pair<Long> busy, long lag) {
        String limit = "";
        String reason = "";
        for (Side side : Side.values()) {
            if (busy.get(side) > request.find(Options.MAX_ACTIVE).orElse(Integer.MAX_VALUE)) {
                limit = Options.MAX_ACTIVE.toString();
                reason = side + " has " + busy.get(side) + " busy backends";
            }
        }
        if (lag > request.find(Options.MAX_LAG).orElse(Long.MAX_VALUE)) {
            limit = Options.MAX_LAG.toString();
            reason = "side 2 is " + Units.size(lag) + " behind";
        }
        workplace.throttle().hold(!limit.isEmpty());
        if (!limit.isEmpty() && !limit.equals(holding)) {
            workplace.listener().notice("waiting: " + reason + ", more than " + limit + " allows");
        }
        holding = limit;
    }
}
