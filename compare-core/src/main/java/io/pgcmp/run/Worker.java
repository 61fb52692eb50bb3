package io.pgcmp.run;

import io.pgcmp.compare.Screen;
import io.pgcmp.compare.SliceComparison;
import io.pgcmp.compare.Snapshots;
import io.pgcmp.compare.Workplace;
import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.TableResult;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.replication.ReplicationMode;
import io.pgcmp.settle.Origin;
import io.pgcmp.settle.Settler;
import io.pgcmp.slice.Slice;
import io.pgcmp.spool.Differences;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes slices through the stages: snapshot, compare, settle. A slice that fails becomes a result with an error. */
final class Worker {
    private static final int MOST_ATTEMPTS = 5;
    private static final long LEAST_PATIENCE_MILLIS = 50;

    /** The origin is null if there is nothing to settle. */
    private record Scanned(
            Pair<Set<String>> files,
            SliceComparison.Outcome found,
            @Nullable Origin origin) {}

    private record Compared(SliceComparison.Outcome found, Settler.Outcome settled) {}

    private final Workplace workplace;
    private final Retry retry;
    private final Set<Long> stalls = ConcurrentHashMap.newKeySet();

    Worker(Workplace workplace, Retry retry) {
        this.workplace = workplace;
        this.retry = retry;
    }

    /** Hands over results as they come: those of one slice, or of all that matched in the screen. */
    void run(List<Slice> slices, int workers, Consumer<Map<Slice, TableResult>> done) {
        Map<Slice, TableResult> matched = slices.size() > 1 ? screen(slices) : Map.of();
        if (!matched.isEmpty()) {
            done.accept(matched);
        }
        for (Slice slice : slices) {
            if (!matched.containsKey(slice)) {
                done.accept(Map.of(slice, compare(slice, workers)));
            }
        }
    }

    private Map<Slice, TableResult> screen(List<Slice> slices) {
        workplace.throttle().awaitRoom();
        Map<Slice, TableResult> matched = new HashMap<>();
        try {
            workplace.throttle().admit(slices.stream().mapToLong(Slice::bytes).sum());
            long started = System.nanoTime();
            long[] rows = retry.with(
                    "small tables",
                    sessions -> Screen.run(
                            sessions, slices.stream().map(Slice::plan).toList()));
            Duration each = Duration.ofNanos((System.nanoTime() - started) / slices.size());
            for (int i = 0; i < rows.length; i++) {
                if (rows[i] >= 0) {
                    Counts counts = Counts.ofRows(rows[i], rows[i]);
                    matched.put(
                            slices.get(i),
                            slices.get(i).plan().result(Method.DIGEST, counts, each, List.of(), List.of()));
                }
            }
        } catch (PgcmpException e) {
            workplace.connections().checkRunning(); // Else one by one the tables will show whose failure it was.
        }
        return matched;
    }

    private TableResult compare(Slice slice, int workers) {
        TablePlan plan = slice.plan();
        long started = System.nanoTime();
        try {
            Compared compared = attempt(slice, workers, false);
            long deadline =
                    System.nanoTime() + plan.options().get(Options.SETTLE).toNanos();
            // With side 2's snapshot first, deletes in flight leave no row in doubt; with side 1's first, inserts.
            for (boolean side2First = true;
                    compared.settled.scanAgain() && System.nanoTime() - deadline < 0;
                    side2First = !side2First) {
                compared = attempt(slice, workers, side2First);
            }
            Differences differences = compared.settled.differences();
            return plan.result(
                    compared.found.method(),
                    compared.found.rows().plus(differences.counts()),
                    Duration.ofNanos(System.nanoTime() - started),
                    Stream.concat(compared.found.notes().stream(), compared.settled.notes().stream())
                            .toList(),
                    differences.finish());
        } catch (PgcmpException e) {
            workplace.connections().checkRunning();
            return TableFailure.of(plan, e);
        }
    }

    /**
     * Starts over if the rows that were scanned have left the table since, as by TRUNCATE or DETACH PARTITION. Settling
     * looks at the candidates alone, so it could then clear them all although the table matched at no time.
     */
    private Compared attempt(Slice slice, int workers, boolean side2First) {
        TablePlan plan = slice.plan();
        String what = "table \"" + plan.name() + "\"";
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            workplace.throttle().awaitRoom(); // Before connections are taken, since the wait may be long.
            Scanned scanned = retry.with(what, sessions -> scan(sessions, slice, workers, side2First));
            Differences candidates = scanned.found.differences();
            Origin origin = scanned.origin;
            if (origin == null) {
                return new Compared(scanned.found, new Settler.Outcome(candidates, List.of()));
            }
            Settler.Outcome settled = retry.with(
                    what, sessions -> new Settler(workplace, plan, sessions).settle(candidates, origin, stalls));
            if (retry.with(what, sessions -> stillHas(sessions, plan, scanned.files))) {
                return new Compared(scanned.found, settled);
            }
        }
        throw new PgcmpException(what + " was truncated or rewritten each time it was compared");
    }

    private static boolean stillHas(Sessions sessions, TablePlan plan, Pair<Set<String>> files) {
        return sessions.both(session -> {
                    Set<String> now = Snapshots.begin(session, plan);
                    session.commit();
                    return now.containsAll(files.get(session.side()));
                })
                .both(Boolean::booleanValue);
    }

    private Scanned scan(Sessions sessions, Slice slice, int workers, boolean side2First) {
        // Again on a retry: a scan that let go of its snapshots for a limit must take no more while that holds.
        workplace.throttle().awaitRoom();
        TablePlan plan = slice.plan();
        ReplicationMode mode = plan.mode();
        Pair<Set<String>> files;
        boolean level = false;
        if (side2First) {
            Set<String> files2 = Snapshots.begin(sessions.side2(), plan);
            files = new Pair<>(Snapshots.begin(sessions.side1(), plan), files2);
        } else if (mode == ReplicationMode.SUBSCRIPTION || mode == ReplicationMode.STANDBY) {
            // Never long beside the scan itself.
            long patience = Math.min(
                    Math.max(LEAST_PATIENCE_MILLIS, slice.bytes() >> 21),
                    plan.options().get(Options.SETTLE).toMillis() / 4);
            Set<String> files1 = Snapshots.begin(sessions.side1(), plan);
            level = plan.progress().catchUp(sessions, workplace.connections(), Duration.ofMillis(patience));
            files = new Pair<>(files1, Snapshots.begin(sessions.side2(), plan));
        } else {
            files = sessions.both(session -> Snapshots.begin(session, plan));
        }
        SliceComparison.Outcome found =
                new SliceComparison(workplace, slice).run(sessions, workers, mode != ReplicationMode.NONE);
        boolean settles = mode != ReplicationMode.NONE && (!found.differences().isEmpty() || Origin.rowsDodge(slice));
        Origin origin = settles ? Origin.read(sessions.side1(), slice, level) : null;
        sessions.each(Session::commit);
        return new Scanned(files, found, origin);
    }
}
