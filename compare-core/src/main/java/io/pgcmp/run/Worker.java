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
import io.pgcmp.settle.Link;
import io.pgcmp.settle.LostRows;
import io.pgcmp.settle.Positions;
import io.pgcmp.settle.Settler;
import io.pgcmp.slice.Slice;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Takes slices through the stages: snapshot, compare, settle. A slice that fails becomes a result with an error. */
final class Worker {
    private static final int MOST_ATTEMPTS = 5;
    private static final long LEAST_PATIENCE_MILLIS = 50;

    private record Scanned(Pair<Set<String>> files, SliceComparison.Outcome found, LostRows lost) {}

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
        try {
            for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
                Optional<TableResult> result = attempt(slice, workers);
                if (result.isPresent()) {
                    return result.get();
                }
            }
            throw new PgcmpException(
                    "table \"" + plan.name() + "\" was truncated or rewritten each time it was compared");
        } catch (PgcmpException e) {
            workplace.connections().checkRunning();
            return TableFailure.of(plan, e);
        }
    }

    /**
     * Empty if the rows that were scanned have left the table since, as by TRUNCATE or DETACH PARTITION. Settling looks
     * at the candidates alone, so it could then clear them all although the table matched at no time.
     */
    private Optional<TableResult> attempt(Slice slice, int workers) {

        TablePlan plan = slice.plan();
        String what = "table \"" + plan.name() + "\"";
        long started = System.nanoTime();
        workplace.throttle().awaitRoom();
        Scanned scanned = retry.with(what, sessions -> {
            workplace.throttle().awaitRoom();
            return scan(sessions, slice, workers);
        });
        SliceComparison.Outcome found = scanned.found;
        Settler.Outcome settled = new Settler.Outcome(found.differences(), List.of());
        if (!found.differences().isEmpty() && Link.of(plan) != Link.NONE) {
            settled = retry.with(
                    what,
                    sessions ->
                            new Settler(workplace, plan, sessions).settle(found.differences(), scanned.lost, stalls));
            if (!retry.with(what, sessions -> stillHas(sessions, plan, scanned.files))) {
                return Optional.empty();
            }
        }
        return Optional.of(plan.result(
                found.method(),
                found.rows().plus(settled.differences().counts()),
                Duration.ofNanos(System.nanoTime() - started),
                settled.notes(),
                settled.differences().finish()));
    }

    private static boolean stillHas(Sessions sessions, TablePlan plan, Pair<Set<String>> files) {
        return sessions.both(session -> {
                    Set<String> now = Snapshots.begin(session, plan);
                    session.commit();
                    return now.containsAll(files.get(session.side()));
                })
                .both(Boolean::booleanValue);
    }

    private Scanned scan(Sessions sessions, Slice slice, int workers) {
        TablePlan plan = slice.plan();
        Link link = Link.of(plan);
        Pair<Set<String>> files;
        boolean level = false;
        if (link == Link.SUBSCRIPTION || link == Link.STANDBY) {
            // Never long beside the scan itself.
            long patience = Math.min(
                    Math.max(LEAST_PATIENCE_MILLIS, slice.bytes() >> 21),
                    plan.options().get(Options.SETTLE).toMillis() / 4);
            Set<String> files1 = Snapshots.begin(sessions.side1(), plan);
            level = new Positions(plan).catchUp(sessions, workplace.connections(), Duration.ofMillis(patience));
            files = new Pair<>(files1, Snapshots.begin(sessions.side2(), plan));
            LostRows.fixTime(sessions.side1());
        } else {
            files = sessions.both(session -> Snapshots.begin(session, plan));
        }
        SliceComparison.Outcome found = new SliceComparison(workplace, slice).run(sessions, workers, link != Link.NONE);
        boolean tellsLost = level
                && plan.tables().side1().physical()
                && !plan.servers().side1().inRecovery();
        LostRows lost = tellsLost ? LostRows.among(found.differences(), sessions.side1(), plan) : LostRows.NONE;
        sessions.each(Session::commit);
        return new Scanned(files, found, lost);
    }
}
