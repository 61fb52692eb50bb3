package io.pgcmp.internal.run.load;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.ServerLoad;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.replication.ReplicationLag;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.RefusableValues;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Log;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Samples both servers a few times a second. It sets the throttle, aborts work whose locks DDL is waiting for, and tells
 * the watchdog which backends are at work. Where a server refuses part of this, it does the rest and says so.
 */
public final class LoadMonitor {
    private static final Duration INTERVAL = Duration.ofMillis(333);

    /** The probe takes CPU itself. */
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(900);

    private static final Duration MAX_START_DELAY = Duration.ofMillis(500);
    private static final Duration SLOW_CALL = Duration.ofMillis(50);

    private static final String BLOCKING_PIDS = """
            ARRAY(SELECT unnest(pg_blocking_pids(pid))::text FROM pg_locks
                  WHERE NOT granted AND locktype = 'relation' AND mode = 'AccessExclusiveLock')""";

    private static final Map<String, String> ACTIVITY_PROBES = Map.of(
            "busy", ServerLoad.BUSY_BACKENDS,
            "free", ServerFacts.FREE_CONNECTIONS,
            "working", SilenceWatchdog.WORKING_PIDS,
            "blocking", BLOCKING_PIDS);
    private static final String GIVE_WAY = "give way to DDL";

    private final LoadSettings settings;
    private final RunContext context;
    private final SilenceWatchdog watchdog;
    private final WorkerCountController controller;
    private final Stopwatch stopwatch = Stopwatch.start();
    private final Pair<RefusableValues> probes;
    private final Map<String, String> notes = new ConcurrentSkipListMap<>();

    private final boolean standby;
    private final boolean hasLimit;
    private final boolean hasSpareConnection;
    private final int jobs;
    private boolean enforcing;
    private String exceededLimit = "";
    private Optional<String> toldReason = Optional.empty();
    private Deadline nextProbe = Deadline.after(PROBE_INTERVAL);

    /** Null until the catalogs have been read. */
    private volatile @Nullable ReplicationLag replicationLag;

    public LoadMonitor(LoadSettings settings, Pair<ServerFacts> servers, RunContext context, SilenceWatchdog watchdog) {
        this.settings = settings;
        this.context = context;
        this.watchdog = watchdog;
        probes = Pair.of(side -> new RefusableValues(SessionSettings.plain(settings.lockTimeout())));

        standby = servers.map(ServerFacts::system).same() && servers.side2().inRecovery();
        hasLimit = settings.needsMonitor();

        int serverSize = Math.max(
                2, Math.min(servers.side1().parallelWorkers(), servers.side2().parallelWorkers()) / 4);
        // One connection is open already, and one is always left free. Two sides in one cluster share theirs.
        boolean oneCluster = servers.map(ServerFacts::system).same()
                && servers.map(ServerFacts::inRecovery).same();
        int spare = (Math.min(servers.side1().freeConnections(), servers.side2().freeConnections()) - 1)
                / (oneCluster ? 2 : 1);
        hasSpareConnection = spare >= 1;
        jobs = Math.max(1, Math.min(settings.jobs().orElse(Math.min(8, serverSize)), spare));
        // A typed --jobs tells of the server's size better than its settings do.
        controller = new WorkerCountController(
                settings.minJobs(), jobs, Math.max(serverSize, jobs), servers.map(ServerFacts::load));
        Log.debug("monitor: starting with %d of %d workers", controller.workers(), jobs);
        context.throttle().setWorkers(controller.workers());

        if (hasLimit && !hasSpareConnection) {
            throw new PgcmpException(
                    "--max-active and --max-lag need a second connection, but a server has none to spare");
        }
    }

    /** The upper limit on workers: {@code --jobs}, or fewer where a server is short of connections. */
    public int jobs() {
        return jobs;
    }

    public void measureLagBy(List<String> slotsOfSide1) {
        ReplicationLag measure = new ReplicationLag(slotsOfSide1, standby);
        if (settings.maxLagBytes().isPresent() && !measure.exists()) {
            throw new PgcmpException(
                    "--max-lag needs a lag to measure, but side 2 neither subscribes to side 1 nor is its standby");
        }
        replicationLag = measure;
    }

    /** What the monitor could not do, at some time in the run. */
    public List<Note> notes() {
        return notes.values().stream().map(Note.Code.LOAD_UNWATCHED::note).toList();
    }

    /** Goes on until the run is stopped. */
    public void run() {
        SessionPool sessionPool = context.sessionPool();
        watchdog.setEnabled(hasSpareConnection);
        if (!hasLimit) {
            awaitSignOfLongRun(sessionPool);
        }
        if (!hasSpareConnection) {
            reportUnable(GIVE_WAY + " or watch the load", "a server has no connection to spare");
            return;
        }
        Deadline giveUp = Deadline.after(Retry.MAX_UNREACHABLE);
        while (true) {
            try {
                sessionPool.withReserved(this::sample);
                giveUp = Deadline.after(Retry.MAX_UNREACHABLE);
            } catch (PgcmpException e) {
                sessionPool.checkRunning();
                watchdog.couldNotReadActivity(e);
                boolean permanent = !SqlStates.isTransient(e) || giveUp.hasPassed();
                if (hasLimit && permanent) {
                    sessionPool.stop(e); // The limit can be neither kept nor lifted.
                    return;
                }
                boolean noFreeConnection = e.sqlState().equals(SqlStates.TOO_MANY_CONNECTIONS);
                if (permanent || noFreeConnection) {
                    reportUnable(GIVE_WAY + " or watch the load", e.getMessage());
                }
                if (noFreeConnection) {
                    adjustWorkers(0, 0);
                }
                sessionPool.sleep(INTERVAL);
            }
            sessionPool.sleep(hasLimit && !enforcing ? INTERVAL.dividedBy(10) : INTERVAL);
        }
    }

    /** A short run should not pay for two more logins. A long one must log in soon, before a login token expires. */
    private static void awaitSignOfLongRun(SessionPool sessionPool) {
        Deadline deadline = Deadline.after(MAX_START_DELAY);
        for (boolean slow = false; !slow && !deadline.hasPassed(); ) {
            Map<Session, Long> calls = new HashMap<>();
            sessionPool.inUse().forEach(pair -> pair.all().forEach(each -> calls.put(each, each.pendingCall())));
            sessionPool.sleep(SLOW_CALL);
            slow = calls.entrySet().stream()
                    .anyMatch(call -> call.getValue() >= 0
                            && call.getValue() == call.getKey().pendingCall());
        }
    }

    private boolean sample(SessionPair sessions) {
        ReplicationLag known = replicationLag;
        ReplicationLag measure = known != null ? known : new ReplicationLag(List.of(), false);
        boolean probing = controller.canYield() && nextProbe.hasPassed();
        Pair<ResultRow> seen = sessions.both(session -> {
            Side side = session.side();
            Map<String, String> expressions = new HashMap<>(ACTIVITY_PROBES);
            expressions.putAll(probing ? ServerLoad.PROBES : Map.of());
            expressions.put("written", side == Side.ONE ? measure.written() : "NULL");
            expressions.put("applied", side == measure.appliedOn() ? measure.applied() : "NULL");
            ResultRow row = probes.get(side).read(session, expressions);
            checkBackends(side, row);
            return row;
        });
        checkRefused("blocking", GIVE_WAY, false);
        checkRefused("busy", "watch the load", settings.maxActive().isPresent());
        checkRefused("free", "count the free connections", false);
        checkRefused("written", "watch the lag", settings.maxLagBytes().isPresent());
        checkRefused("applied", "watch the lag", settings.maxLagBytes().isPresent());
        watchdog.setEnabled(!checkRefused("working", "tell a long query from a dead connection", false));

        long written = seen.side1().numberOr("written", 0);
        long lag = Math.max(0, written - seen.get(measure.appliedOn()).numberOr("applied", written));
        Pair<Long> busy = seen.map(row -> row.numberOr("busy", 0));
        Pair<Long> free = seen.map(row -> row.numberOr("free", Integer.MAX_VALUE));
        if (probing) {
            controller.observe(seen.map(ServerLoad::of));
            nextProbe = Deadline.after(PROBE_INTERVAL);
        }
        adjustWorkers(lag, Math.min(free.side1(), free.side2()));
        enforcing = known != null;
        if (enforcing) {
            enforceLimits(busy, lag);
        }
        return true;
    }

    /** Says so if a server has refused what a task needs. That ends the run if the user has set a limit which needs it. */
    private boolean checkRefused(String probe, String task, boolean required) {
        Optional<PgcmpException> refusal =
                probes.side1().refusal(probe).or(() -> probes.side2().refusal(probe));
        if (refusal.isPresent() && required) {
            throw new PgcmpException("could not " + task + " to keep it within its limit", refusal.get())
                    .detail(refusal.get().getMessage())
                    .hint("Limit the run with --max-rate or --jobs instead.");
        }
        refusal.ifPresent(failure -> reportUnable(task, failure.getMessage()));
        return refusal.isPresent();
    }

    private void reportUnable(String task, String reason) {
        String note = "could not " + task + ": " + reason;
        if (notes.putIfAbsent(task, note) == null) {
            context.listener().notice(note);
        }
    }

    private void adjustWorkers(long lag, long freeConnections) {
        int before = controller.workers();
        controller.decide(lag, freeConnections, stopwatch.elapsed());
        context.throttle().setWorkers(controller.workers());
        if (controller.workers() != before) {
            Log.debug(
                    "monitor: %d workers, for %d bytes of lag and %d free connections",
                    controller.workers(), lag, freeConnections);
        }
        if (!controller.reason().equals(toldReason)) {
            toldReason = controller.reason();
            context.listener()
                    .notice(toldReason
                            .map(reason ->
                                    "yielding with " + controller.workers() + " of " + jobs + " workers: " + reason)
                            .orElse("back at " + jobs + " workers"));
        }
        if (freeConnections <= 0) {
            context.sessionPool().closeIdle();
        }
    }

    private void checkBackends(Side side, ResultRow seen) {
        watchdog.sawWorking(side, seen.list("working"));
        for (SessionPair sessions : context.sessionPool().inUse()) {
            if (sessions.get(side).isAmong(seen.list("blocking"))) {
                // Otherwise the application would queue behind the DDL, which queues behind pgcmp.
                Log.debug("monitor: giving way to DDL on %s", side);
                sessions.abort(
                        new PgcmpException("let go of a table on " + side + " that another session is waiting to lock")
                                .retryable());
            }
        }
    }

    private void enforceLimits(Pair<Long> busy, long lag) {
        String limit = "";
        String reason = "";
        for (Side side : Side.values()) {
            if (busy.get(side) > settings.maxActive().orElse(Integer.MAX_VALUE)) {
                limit = "--max-active";
                reason = side + " has " + busy.get(side) + " busy backends";
            }
        }
        if (lag > settings.maxLagBytes().orElse(Long.MAX_VALUE)) {
            limit = "--max-lag";
            reason = "side 2 is " + Units.size(lag) + " behind";
        }
        context.throttle().setPaused(!limit.isEmpty());
        if (!limit.isEmpty() && !limit.equals(exceededLimit)) {
            context.listener().notice("waiting: " + reason + ", more than " + limit + " allows");
            Log.debug("monitor: pausing for %s", limit);
        } else if (!limit.equals(exceededLimit)) {
            Log.debug("monitor: resuming");
        }
        exceededLimit = limit;
    }
}
