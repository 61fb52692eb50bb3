package io.pgcmp.internal.run;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.SliceScanner;
import io.pgcmp.internal.scan.digest.SmallTableDigest;
import io.pgcmp.internal.settle.OverlappingWrites;
import io.pgcmp.internal.settle.ScanSnapshot;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes slices through the stages: snapshot, compare, settle. A slice that fails becomes a result with an error. */
final class SliceTask {
    private static final int MAX_ATTEMPTS = 5;
    private static final long MIN_PATIENCE_MILLIS = 50;

    /** Without a unique key, a twin that is still on its way can make up for a difference. */
    private static final long MIN_PATIENCE_FOR_TWINS_MILLIS = 2000;

    /** The origin is null if there is nothing to settle. */
    private record Scanned(
            Pair<Set<String>> files,
            SliceScanner.Outcome found,
            @Nullable ScanSnapshot origin) {}

    /** It is unproven if writes may have made up for a difference, and they cannot be followed. */
    private record Compared(SliceScanner.Outcome found, Settler.SettleOutcome settled, boolean unproven) {}

    private final RunContext context;
    private final Retry retry;
    private final Set<Long> stalls = ConcurrentHashMap.newKeySet();

    /** Whether side 2 failed to catch up the last time, so that long waits for it do not add up. */
    private volatile boolean lagging;

    SliceTask(RunContext context, Retry retry) {
        this.context = context;
        this.retry = retry;
    }

    /** Hands over the result of one slice, or those of a batch that match in the screen. Returns the batch's other slices. */
    List<Slice> run(List<Slice> slices, SliceWorker turn, Consumer<Map<Slice, TableResult>> done) {
        Map<Slice, TableResult> results =
                slices.get(0).batched() ? screen(slices) : Map.of(slices.get(0), compare(slices.get(0), turn));
        done.accept(results);
        return slices.stream()
                .filter(slice -> !results.containsKey(slice))
                .map(Slice::alone)
                .toList();
    }

    private Map<Slice, TableResult> screen(List<Slice> slices) {
        context.throttle().awaitRoom();
        Map<Slice, TableResult> matched = new HashMap<>();
        try {
            context.throttle().admit(slices.stream().mapToLong(Slice::bytes).sum());
            Stopwatch stopwatch = Stopwatch.start();
            long[] rows = retry.with(
                    "small tables",
                    sessions ->
                            screen(sessions, slices.stream().map(Slice::plan).toList()));
            Duration each = Duration.ofNanos(stopwatch.elapsed().toNanos() / slices.size());
            for (int i = 0; i < rows.length; i++) {
                if (rows[i] >= 0) {
                    Counts counts = Counts.ofRows(rows[i], rows[i]);
                    matched.put(
                            slices.get(i),
                            slices.get(i).plan().result(Method.DIGEST, counts, each, List.of(), List.of()));
                }
            }
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning(); // Else one by one the tables will show whose failure it was.
        }
        return matched;
    }

    /** A table that was written to meanwhile does not count as equal here, since only settling can tell. */
    private long[] screen(SessionPair sessions, List<TablePlan> plans) {
        List<TablePlan> logical = plans.stream().filter(ScanSnapshot::isLogical).toList();
        List<String> before = OverlappingWrites.stamps(sessions, logical);
        long[] rows = SmallTableDigest.run(sessions, plans);
        for (TablePlan plan : logical) {
            if (!plan.unique() && plan.mode() == ReplicationMode.SUBSCRIPTION && !lagging) {
                sessions.side1().begin(plan.settings(), "SELECT");
                catchUp(sessions, Slice.whole(plan));
                sessions.side1().commit();
            }
        }
        List<String> after = OverlappingWrites.stamps(sessions, logical);
        for (int i = 0; i < logical.size(); i++) {
            if (!before.get(i).equals(after.get(i))) {
                rows[plans.indexOf(logical.get(i))] = -1;
            }
        }
        return rows;
    }

    /**
     * Looks for lost rows that moved from a slice that was yet to be compared to one that had been. Returns a part of the
     * table's result that counts no rows.
     *
     * @param start the snapshots from before the first slice
     */
    TableResult follow(List<Slice> slices, Pair<String> start, TableResult sofar, SliceWorker turn) {
        TablePlan plan = slices.get(0).plan();
        Stopwatch stopwatch = Stopwatch.start();
        try {
            ScanSnapshot origin = retry.with(what(plan), sessions -> {
                sessions.each(session -> Snapshots.begin(session, plan));
                ScanSnapshot read = ScanSnapshot.read(sessions, Slice.whole(plan), false, start);
                sessions.each(Session::commit);
                return read;
            });
            Settler.SettleOutcome outcome =
                    new Settler.SettleOutcome(new DifferenceSpool(context.tempFile()), List.of());
            if (origin.followable()) {
                outcome = settle(plan, turn, settler -> settler.follow(start, sofar.differences(), stalls));
            } else if (sofar.status() == Status.MATCH && !origin.snapshots().equals(start)) {
                for (int i = 0; i < slices.size() && outcome.differences().isEmpty(); i++) {
                    outcome = attempts(slices.get(i), turn, true).settled;
                }
            }
            return plan.result(
                    requireNonNull(sofar.method()),
                    outcome.differences().counts(),
                    stopwatch.elapsed(),
                    outcome.notes(),
                    outcome.differences().finish());
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            return TableFailure.of(plan, e);
        }
    }

    private TableResult compare(Slice slice, SliceWorker turn) {
        TablePlan plan = slice.plan();
        Stopwatch stopwatch = Stopwatch.start();
        try {
            Compared compared = attempts(slice, turn, slice.pieces() > 1);
            DifferenceSpool differences = compared.settled.differences();
            return plan.result(
                    compared.found.method(),
                    compared.found.rows().plus(differences.counts()),
                    stopwatch.elapsed(),
                    Stream.concat(compared.found.notes().stream(), compared.settled.notes().stream())
                            .toList(),
                    differences.finish());
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            return TableFailure.of(plan, e);
        }
    }

    /** Where rows cannot be followed, a match must come twice, unless the caller sees to that. */
    private Compared attempts(Slice slice, SliceWorker turn, boolean once) {
        Compared compared = attempt(slice, turn, false);
        Deadline deadline = Deadline.after(slice.plan().limits().settleTime());
        // With side 2's snapshot first, deletes in flight leave no row in doubt; with side 1's first, inserts.
        for (boolean side2First = true;
                compared.settled.scanAgain() && !deadline.hasPassed();
                side2First = !side2First) {
            compared = attempt(slice, turn, side2First);
        }
        return !once && compared.unproven && compared.settled.differences().isEmpty()
                ? attempts(slice, turn, true)
                : compared;
    }

    /**
     * Starts over if the rows that were scanned have left the table since, as by TRUNCATE or DETACH PARTITION. Settling
     * looks at the candidates alone, so it could then clear them all although the table matched at no time.
     */
    private Compared attempt(Slice slice, SliceWorker turn, boolean side2First) {
        TablePlan plan = slice.plan();
        String what = what(plan);
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            context.throttle().awaitRoom(); // Before connections are taken, since the wait may be long.
            Scanned scanned = retry.with(what, sessions -> scan(sessions, slice, turn.slots(), side2First));
            DifferenceSpool candidates = scanned.found.differences();
            ScanSnapshot origin = scanned.origin;
            if (origin == null) {
                return new Compared(scanned.found, new Settler.SettleOutcome(candidates, List.of()), false);
            }
            Settler.SettleOutcome settled = settle(plan, turn, settler -> settler.settle(candidates, origin, stalls));
            if (retry.with(what, sessions -> stillHas(sessions, plan, scanned.files))) {
                return new Compared(scanned.found, settled, origin.overlapped() && !origin.followable());
            }
        }
        throw new PgcmpException(what + " was truncated or rewritten each time it was compared");
    }

    private static String what(TablePlan plan) {
        return "table \"" + plan.name() + "\"";
    }

    private Settler.SettleOutcome settle(
            TablePlan plan, SliceWorker turn, Function<Settler, Settler.SettleOutcome> work) {
        return retry.repeat(
                what(plan),
                connected -> work.apply(new Settler(context, plan, new SessionSource() {
                    @Override
                    public <T> T with(Function<SessionPair, T> step) {
                        return context.sessionPool().with(sessions -> {
                            connected.run();
                            return step.apply(sessions);
                        });
                    }

                    @Override
                    public long rest(Duration time) {
                        return turn.sleep(time).toNanos();
                    }

                    @Override
                    public int resting() {
                        return turn.waitingSlices();
                    }
                })));
    }

    private static boolean stillHas(SessionPair sessions, TablePlan plan, Pair<Set<String>> files) {
        return sessions.both(session -> {
                    Set<String> now = Snapshots.begin(session, plan);
                    session.commit();
                    return now.containsAll(files.get(session.side()));
                })
                .both(Boolean::booleanValue);
    }

    private Scanned scan(SessionPair sessions, Slice slice, int workers, boolean side2First) {
        // Again on a retry: a scan that let go of its snapshots for a limit must take no more while that holds.
        context.throttle().awaitRoom();
        TablePlan plan = slice.plan();
        ReplicationMode mode = plan.mode();
        Pair<String> start = mode == ReplicationMode.NONE ? null : ScanSnapshot.now(sessions, plan);
        Pair<Set<String>> files;
        boolean caughtUp = false;
        if (side2First) {
            Set<String> files2 = Snapshots.begin(sessions.side2(), plan);
            files = new Pair<>(Snapshots.begin(sessions.side1(), plan), files2);
        } else if (mode == ReplicationMode.SUBSCRIPTION || mode == ReplicationMode.STANDBY) {
            Set<String> files1 = Snapshots.begin(sessions.side1(), plan);
            caughtUp = catchUp(sessions, slice);
            files = new Pair<>(files1, Snapshots.begin(sessions.side2(), plan));
        } else {
            files = sessions.both(session -> Snapshots.begin(session, plan));
        }
        ScanSnapshot origin = start == null ? null : ScanSnapshot.read(sessions, slice, caughtUp, start);
        SliceScanner.Outcome found = new SliceScanner(context, slice).run(sessions, workers);
        if (start != null && origin != null) {
            OverlappingWrites.addCandidates(context, sessions, origin, start, found.differences());
        }
        sessions.each(Session::commit);
        boolean settles =
                origin != null && (origin.overlapped() || !found.differences().isEmpty());
        return new Scanned(files, found, settles ? origin : null);
    }

    /** Waits at most about as long as the scan will take. */
    private boolean catchUp(SessionPair sessions, Slice slice) {
        TablePlan plan = slice.plan();
        boolean twins = !plan.unique() && !lagging;
        long patience = Math.min(
                Math.max(twins ? MIN_PATIENCE_FOR_TWINS_MILLIS : MIN_PATIENCE_MILLIS, slice.bytes() >> 21),
                plan.limits().settleTime().toMillis() / 4);
        boolean caughtUp = plan.progress().catchUp(sessions, context.sessionPool(), Duration.ofMillis(patience));
        if (caughtUp || twins) {
            lagging = !caughtUp;
        }
        return caughtUp;
    }
}
