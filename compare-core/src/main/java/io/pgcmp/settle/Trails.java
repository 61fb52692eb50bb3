package io.pgcmp.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.compare.Lookup;
import io.pgcmp.compare.Snapshots;
import io.pgcmp.compare.Workplace;
import io.pgcmp.connect.Fields;
import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import io.pgcmp.model.Texts;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.replication.LsnSample;
import io.pgcmp.replication.ReplicationProgress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Looks for lost rows under the keys that they have now. Such a row is among those that side 1 has written since its
 * scan, so each of these is followed through its updates until it is deleted or side 2 is seen to have it.
 */
final class Trails {
    /**
     * What a snapshot did not show was written by a later transaction, or by one that it lists and that has since ended.
     * A standby's lists none. A frozen row keeps its {@code xmin}, which after a wraparound can have a negative age.
     */
    private static final String WRITTEN_SINCE = """
            age(xmin) BETWEEN 0 AND (
              SELECT age((least(txid_snapshot_%s(scan), (
                            SELECT min(id) FROM txid_snapshot_xip(scan) id WHERE txid_visible_in_snapshot(id, txid_current_snapshot())))
                          & 4294967295)::text::xid)
              FROM CAST(%s AS txid_snapshot) scan)""";

    /** An unsettled row must have been read once to be listed, which may take some rounds beyond the time. */
    private static final int MOST_BLIND_ROUNDS = 500;

    private static final int MOST_ROWS = 50_000;
    private static final int MOST_SIGHTINGS = 256;

    /** Roughly what Java spends on a trail besides its row's text. */
    private static final int TRAIL_BYTES = 1000;

    /** How a pass ended. */
    enum End {
        /** Every other row is deleted, on side 2, or known to differ. */
        COMPLETE,
        /** Other rows are still to be followed. */
        EARLY,
        OUT_OF_TIME
    }

    /** The rows that side 2 was not seen to have, as candidates, and why side 2 may be behind. */
    record Pass(End end, List<Difference> unseen, List<String> troubles) {}

    private final Workplace workplace;
    private final TablePlan plan;
    private final Sessions sessions;
    private final Lookup lookup;
    private final Versions versions;
    private final ReplicationProgress positions;
    private final long mostBytes;

    /** How long side 1 took in the last round. */
    private long readNanos;

    Trails(Workplace workplace, TablePlan plan, Sessions sessions) {
        this.workplace = workplace;
        this.plan = plan;
        this.sessions = sessions;
        lookup = new Lookup(plan);
        versions = new Versions(plan, lookup);
        positions = plan.progress();
        mostBytes = lookup.mostBytes();
    }

    /** Goes on until some rows are overdue, besides those under keys that are {@code known} to differ. */
    Pass follow(Origin origin, Iterable<Difference> known) {
        workplace.throttle().awaitRoom();
        workplace
                .throttle()
                .admit(plan.size().heapBytes()
                        / (plan.ordered() ? origin.slice().pieces() : 1));
        Session side1 = sessions.side1();
        // The open cursor keeps every later version from being pruned, while READ COMMITTED lets queries see them.
        side1.begin(
                "ISOLATION LEVEL READ COMMITTED READ ONLY",
                plan.settings(),
                "SET LOCAL cursor_tuple_fraction = 1; DECLARE written NO SCROLL CURSOR FOR "
                        + plan.select(
                                Side.ONE,
                                "tableoid::regclass AS relation, ctid, octet_length(ROW("
                                        + String.join(", ", plan.fields(Side.ONE)) + ")::text) AS bytes",
                                origin.slice().range().condition(plan, Side.ONE),
                                WRITTEN_SINCE.formatted(
                                        plan.servers().side1().inRecovery() ? "xmin" : "xmax",
                                        Sql.literal(origin.snapshot()))));
        // Before the scan, since WAL that it writes by pruning is not sent while this transaction is open.
        long position = positions.readWithin(sessions).written();
        Deque<Fields> rest = new ArrayDeque<>(fetch());
        Pass pass;
        do {
            Set<Trail> trails = new LinkedHashSet<>();
            for (long bytes = 0; !rest.isEmpty() && bytes < mostBytes; ) {
                Fields row = rest.remove();
                Trail trail = new Trail(
                        row.text("relation"), row.text("ctid"), position, TRAIL_BYTES + 2 * row.number("bytes"));
                trails.add(trail);
                bytes += trail.bytes();
                if (rest.isEmpty()) {
                    rest.addAll(fetch());
                }
            }
            pass = follow(trails, !rest.isEmpty(), known);
        } while (!rest.isEmpty() && pass.unseen.isEmpty());
        side1.commit();
        return pass;
    }

    private List<Fields> fetch() {
        return sessions.side1().query("FETCH " + MOST_ROWS + " FROM written");
    }

    private Pass follow(Set<Trail> trails, boolean more, Iterable<Difference> known) {
        long deadline = System.nanoTime() + plan.options().get(Options.SETTLE).toNanos();
        int blindRounds = 0;
        for (int round = 0; !trails.isEmpty(); round++) {
            workplace.connections().sleep(pause(round, trails.size()));
            LsnSample reading = round(trails);
            boolean late = System.nanoTime() - deadline >= 0;
            if (round == 0 || late || trails.stream().anyMatch(Trail::isOverdue)) {
                removeKnown(trails, known);
            }
            List<Trail> unseen = trails.stream()
                    .filter(trail -> trail.latest() != null && (late || trail.isOverdue()))
                    .toList();
            if (!unseen.isEmpty()) {
                End end = late ? End.OUT_OF_TIME : more || unseen.size() < trails.size() ? End.EARLY : End.COMPLETE;
                return new Pass(end, candidates(unseen), reading.troubles());
            }
            if (late && !trails.isEmpty() && ++blindRounds > MOST_BLIND_ROUNDS) {
                throw new PgcmpException("a row on side 1 changes too quickly to be read");
            }
        }
        return new Pass(End.COMPLETE, List.of(), List.of());
    }

    /** Short at first, since a row that never rests is seen on both sides only by chance. Many rows take long to read. */
    private static Duration pause(int round, int rows) {
        return Duration.ofNanos(Math.min(round, 500) * 100_000L + Math.min(round, 10) * 20_000L * rows);
    }

    /** Both sides' snapshots are taken close together, however long the rows then take to find. */
    private LsnSample round(Set<Trail> trails) {
        workplace.throttle().admit(lookup.scannedBytes());
        LsnSample reading = positions.readWithin(sessions);
        trails.forEach(trail -> trail.note(reading));
        long bytes = trails.stream().mapToLong(Trail::bytes).sum();
        int sightings = (int) Math.max(2, Math.min(MOST_SIGHTINGS, mostBytes / bytes));
        Duration lag = guessLag();
        long started = System.nanoTime();
        sessions.each(session -> {
            if (session.side() == Side.ONE) {
                versions.advance(session, trails, sightings);
                readNanos = System.nanoTime() - started;
            } else {
                workplace.connections().sleep(lag);
                Snapshots.begin(session, plan);
            }
        });
        if (plan.servers().side1().inRecovery()) {
            advanceTo(reading, trails, sightings);
        }
        versions.removeArrived(sessions.side2(), trails);
        sessions.side2().commit();
        return reading;
    }

    /**
     * Where a round takes a scan, a row that never rests is sighted too seldom for side 2 to be caught with an earlier
     * version. So side 2's snapshot is put off by some time, of any order of magnitude up to that of the scan.
     */
    private Duration guessLag() {
        double millis = Math.pow(
                        1 + (double) readNanos / 1e6,
                        ThreadLocalRandom.current().nextDouble(-0.5, 1))
                - 1;
        return Duration.ofNanos((long) (Math.max(0, millis) * 1e6));
    }

    /** A standby on side 1 may have yet to reach the versions that side 2's snapshot shows. */
    private void advanceTo(LsnSample reading, Set<Trail> trails, int sightings) {
        long replayed = reading.written();
        for (int taken = 1; taken < sightings && replayed < reading.received() && !trails.isEmpty(); taken++) {
            replayed = sessions.side1()
                    .one("SELECT " + ReplicationProgress.WRITTEN + " AS at")
                    .number("at");
            versions.advance(sessions.side1(), trails, sightings);
        }
    }

    private void removeKnown(Set<Trail> trails, Iterable<Difference> known) {
        if (!trails.isEmpty()) {
            Map<List<@Nullable String>, List<Trail>> byKey = byKey(trails);
            known.forEach(difference ->
                    byKey.getOrDefault(difference.key(), List.of()).forEach(trails::remove));
        }
    }

    private List<Difference> candidates(List<Trail> trails) {
        return byKey(trails).values().stream()
                .flatMap(List::stream)
                .map(trail -> lookup.rows().difference(requireNonNull(trail.latest()), null))
                .toList();
    }

    private Map<List<@Nullable String>, List<Trail>> byKey(Iterable<Trail> trails) {
        Map<List<@Nullable String>, List<Trail>> byKey = new HashMap<>();
        for (Trail trail : trails) {
            Texts row = trail.latest();
            if (row != null) {
                byKey.computeIfAbsent(lookup.rows().key(row), key -> new ArrayList<>())
                        .add(trail);
            }
        }
        return byKey;
    }
}
