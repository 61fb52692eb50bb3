package io.pgcmp.internal.run;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.SliceScanner;
import io.pgcmp.internal.settle.CatchUpWait;
import io.pgcmp.internal.settle.OverlappingWrites;
import io.pgcmp.internal.settle.ScanSnapshot;
import io.pgcmp.internal.settle.ScanSnapshot.Order;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.internal.settle.UntouchedRows;
import io.pgcmp.internal.settle.cause.RowWriters;
import io.pgcmp.internal.settle.cause.SkippedTransactions;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The path of one slice: take snapshots, scan, settle, and check that the table is still the same. Sessions are borrowed
 * for one step at a time, and each step is retried. A slice that fails becomes a result with an error. Thread-safe.
 */
final class SliceTask {
    private static final int MAX_ATTEMPTS = 5;
    private static final int MAX_SCANS_TO_PROVE = 8;
    private static final Duration MAX_TIME_TO_PROVE = Duration.ofSeconds(3);

    /**
     * What a scan found.
     *
     * @param snapshot null if there is nothing to settle
     * @param untouched the places of the candidates that need no settling
     * @param withWriters differences that are not settled, if their transactions were looked up
     */
    private record ScannedSlice(
            Pair<Set<String>> files,
            SliceScanner.ScanResult found,
            @Nullable ScanSnapshot snapshot,
            BitSet untouched,
            Optional<DifferenceSpool> withWriters) {}

    /** It is unproven if writes may have hidden a difference, and only another scan can show that. */
    private record ComparedSlice(SliceScanner.ScanResult found, Settler.SettleOutcome settled, boolean unproven) {}

    private final RunContext context;
    private final Retry retry;
    private final CatchUpWait catchUp;
    private final SkippedTransactions skipped = new SkippedTransactions();

    /** The LSNs at which side 2 has been waited for in vain. */
    private final Set<Long> stalls = ConcurrentHashMap.newKeySet();

    private final Set<Slice> withCorruptIndex = ConcurrentHashMap.newKeySet();

    SliceTask(RunContext context, Retry retry) {
        this.context = context;
        this.retry = retry;
        catchUp = new CatchUpWait(context.sessionPool(), stalls);
    }

    /** Hands over the result of one slice, or those of the matching tables of a batch. Returns the other slices. */
    List<Slice> run(List<Slice> slices, SliceWorker worker, Consumer<Map<Slice, TableResult>> done) {
        if (!slices.get(0).batched()) {
            done.accept(Map.of(slices.get(0), compare(slices.get(0), worker)));
            return List.of();
        }
        Map<Slice, TableResult> results = new SmallTableBatch(context, retry, catchUp).run(slices);
        done.accept(results);
        return slices.stream()
                .filter(slice -> !results.containsKey(slice))
                .map(Slice::alone)
                .toList();
    }

    private TableResult compare(Slice slice, SliceWorker worker) {
        TablePlan plan = slice.plan();
        Stopwatch stopwatch = Stopwatch.start();
        try {
            ComparedSlice compared = proveMatch(compareUntilConclusive(slice, worker, false), slice, worker);
            DifferenceSpool differences = compared.settled.differences();
            return plan.result(
                    compared.found.method(),
                    compared.found.rows().plus(differences.counts()),
                    stopwatch.elapsed(),
                    Stream.concat(compared.found.notes().stream(), compared.settled.notes().stream())
                            .toList(),
                    skipped.share(compared.settled.skips(), differences.finish()));
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            if (e.sqlState().equals(SqlStates.INDEX_CORRUPTED)) {
                withCorruptIndex.add(slice);
            }
            return TableFailure.of(plan, e);
        }
    }

    boolean metCorruptIndex(Slice slice) {
        return withCorruptIndex.contains(slice);
    }

    /**
     * Checks an unproven match by another scan. A twin that comes and goes without a row version can hide a lost copy in
     * either order of the snapshots, but only by luck, so such a slice is scanned more often if that takes little time.
     */
    private ComparedSlice proveMatch(ComparedSlice first, Slice slice, SliceWorker worker) {
        TablePlan plan = slice.plan();
        int scans = plan.unique() || plan.tables().both(Table::physical) ? 1 : MAX_SCANS_TO_PROVE;
        Deadline deadline = Deadline.after(MAX_TIME_TO_PROVE);
        ComparedSlice compared = first;
        while (first.unproven && compared.settled.differences().isEmpty()) {
            compared = compareUntilConclusive(slice, worker, true);
            if (--scans == 0 || deadline.hasPassed()) {
                break;
            }
        }
        return compared;
    }

    /**
     * Scans until no row is left in doubt because it could not be followed.
     *
     * @param provingMatch whether an earlier match is being checked. Side 2's snapshot then comes first, since an insert
     *     that falls between the snapshots can hide a lost row only in the other order
     */
    private ComparedSlice compareUntilConclusive(Slice slice, SliceWorker worker, boolean provingMatch) {
        ComparedSlice compared = scanAndSettle(slice, worker, provingMatch);
        Deadline deadline = Deadline.after(slice.plan().limits().settleTime());
        // With side 2's snapshot first, deletes in flight leave no row in doubt; with side 1's first, inserts.
        boolean alternates = !CatchUpWait.needsCounting(slice.plan());
        for (int scan = 1; compared.settled.scanAgain() && !deadline.hasPassed(); scan++) {
            compared = scanAndSettle(slice, worker, provingMatch || (alternates && scan % 2 == 1));
        }
        return compared;
    }

    /**
     * Starts over if the rows that were scanned have left the table since, as by TRUNCATE or DETACH PARTITION. Settling
     * looks at the candidates alone, so it could then clear them all although the table matched at no time.
     */
    private ComparedSlice scanAndSettle(Slice slice, SliceWorker worker, boolean side2First) {
        TablePlan plan = slice.plan();
        String label = label(plan);
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            context.throttle().awaitRoom(); // Before connections are taken, since the wait may be long.
            ScannedSlice scanned = retry.with(label, sessions -> scan(sessions, slice, worker.slots(), side2First));
            DifferenceSpool candidates = scanned.found.differences();
            ScanSnapshot snapshot = scanned.snapshot;
            if (snapshot == null) {
                Settler.SettleOutcome asFound = scanned.withWriters
                        .map(rows -> settle(
                                plan, worker, settler -> settler.explained(new Settler.SettleOutcome(rows, List.of()))))
                        .orElseGet(() -> new Settler.SettleOutcome(candidates, List.of()));
                return new ComparedSlice(scanned.found, asFound, false);
            }
            Settler.SettleOutcome settled = settle(
                    plan,
                    worker,
                    settler -> settler.settle(candidates, scanned.untouched, snapshot, !side2First, stalls));
            if (retry.with(label, sessions -> hasSameFiles(sessions, plan, scanned.files))) {
                // A table in several slices is followed or scanned again after the last.
                boolean unfollowed = !snapshot.followable() && plan.isLogicalReplica() && slice.pieces() == 1;
                return new ComparedSlice(scanned.found, settled, unfollowed || snapshot.uncountedRow() != null);
            }
        }
        throw new PgcmpException(label + " was truncated or rewritten each time it was compared");
    }

    private ScannedSlice scan(SessionPair sessions, Slice slice, int workers, boolean side2First) {
        // This matters on a retry: a scan that gave up its snapshots for a limit must not take new ones yet.
        context.throttle().awaitRoom();
        TablePlan plan = slice.plan();
        ReplicationMode mode = plan.mode();
        Pair<String> start = mode == ReplicationMode.NONE ? null : ScanSnapshot.now(sessions, plan);
        Pair<Set<String>> files;
        Order order = Order.UNKNOWN;
        if (side2First) {
            Set<String> files2 = Snapshots.begin(sessions.side2(), plan);
            if (catchUp.awaitSide1(plan, progress -> progress.readWithin(sessions, Side.TWO))) {
                order = Order.SIDE_2_FIRST;
            }
            files = new Pair<>(Snapshots.begin(sessions.side1(), plan), files2);
        } else if (mode == ReplicationMode.SUBSCRIPTION || mode == ReplicationMode.STANDBY) {
            // After this wait, a twin that only side 2 shows has been written there since the start, and is found so.
            boolean visible =
                    !CatchUpWait.needsCounting(plan) || catchUp.awaitSide1(plan, progress -> progress.read(sessions));
            Set<String> files1 = Snapshots.begin(sessions.side1(), plan);
            if (visible && catchUp.await(sessions, slice)) {
                order = Order.SIDE_1_FIRST;
            }
            files = new Pair<>(files1, Snapshots.begin(sessions.side2(), plan));
        } else {
            files = sessions.both(session -> Snapshots.begin(session, plan));
        }
        ScanSnapshot snapshot = start == null ? null : ScanSnapshot.read(sessions, slice, order, start);
        SliceScanner.ScanResult found = new SliceScanner(context, slice).run(sessions, workers);
        BitSet untouched = new BitSet();
        if (start != null && snapshot != null) {
            OverlappingWrites.addCandidates(context, sessions, snapshot, start, found.differences());
            untouched = UntouchedRows.find(context, sessions.side1(), snapshot, found.differences());
        }
        Optional<DifferenceSpool> withWriters = mode == ReplicationMode.NONE
                ? RowWriters.lookUp(plan, sessions, found.differences(), context.tempFile())
                : Optional.empty();
        sessions.each(Session::commit);
        boolean settles = snapshot != null
                && (snapshot.overlapped() || !found.differences().isEmpty());
        return new ScannedSlice(files, found, settles ? snapshot : null, untouched, withWriters);
    }

    private Settler.SettleOutcome settle(
            TablePlan plan, SliceWorker worker, Function<Settler, Settler.SettleOutcome> work) {
        return retry.repeat(
                label(plan), connected -> work.apply(new Settler(context, plan, worker.sessionSource(connected))));
    }

    private static boolean hasSameFiles(SessionPair sessions, TablePlan plan, Pair<Set<String>> files) {
        return sessions.both(session -> {
                    Set<String> now = Snapshots.begin(session, plan);
                    session.commit();
                    return now.containsAll(files.get(session.side()));
                })
                .both(Boolean::booleanValue);
    }

    /**
     * Looks for lost rows that moved from a slice that was yet to be compared to one that had been. Returns a part of the
     * table's result that counts no rows.
     *
     * @param start the snapshots from before the first slice
     */
    TableResult follow(List<Slice> slices, Pair<String> start, TableResult soFar, SliceWorker worker) {
        TablePlan plan = slices.get(0).plan();
        Stopwatch stopwatch = Stopwatch.start();
        try {
            ScanSnapshot snapshot = retry.with(label(plan), sessions -> {
                sessions.each(session -> Snapshots.begin(session, plan));
                ScanSnapshot read = ScanSnapshot.read(sessions, Slice.whole(plan), Order.UNKNOWN, start);
                sessions.each(Session::commit);
                return read;
            });
            Settler.SettleOutcome outcome =
                    new Settler.SettleOutcome(new DifferenceSpool(context.tempFile()), List.of());
            if (snapshot.followable()) {
                outcome = settle(plan, worker, settler -> settler.follow(start, soFar.differences(), stalls));
            } else if (soFar.status() == Status.MATCH && !snapshot.snapshots().equals(start)) {
                for (int i = 0; i < slices.size() && outcome.differences().isEmpty(); i++) {
                    outcome = compareUntilConclusive(slices.get(i), worker, true).settled;
                }
            }
            return plan.result(
                    requireNonNull(soFar.method()),
                    outcome.differences().counts(),
                    stopwatch.elapsed(),
                    outcome.notes(),
                    outcome.differences().finish());
        } catch (PgcmpException e) {
            context.sessionPool().checkRunning();
            return TableFailure.of(plan, e);
        }
    }

    private static String label(TablePlan plan) {
        return "table \"" + plan.name() + "\"";
    }
}
