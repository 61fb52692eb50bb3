package io.pgcmp.internal.settle.chain;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.ScanSnapshot;
import io.pgcmp.internal.settle.TimedLsnSample;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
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
 * Looks for lost rows under the keys that they have now. Such a row is among those that were written since the scan, so
 * each of these is followed through its updates until it is deleted or the other side is seen to have it.
 */
public final class UpdateChainFollower {
    /** Rows that have arrived are followed on, up to so many, since a lost row may yet take their values. */
    static final int MAX_KEPT = 1000;

    private static final long MAX_DELIVERY_NANOS = TimedLsnSample.SECOND / 10;

    /** An unsettled row must have been read once to be listed, which may take some rounds beyond the time. */
    private static final int MOST_BLIND_ROUNDS = 500;

    /** Twins are first seen in one round, and counted in the next. */
    private static final int MIN_ROUNDS = 2;

    private static final int MOST_ROWS = 50_000;
    private static final int MOST_SIGHTINGS = 256;

    /** Roughly what Java spends on a trail besides its row's text. */
    private static final int TRAIL_BYTES = 1000;

    /** How a pass ended. */
    public enum End {
        /** Every other row is deleted, on the other side, or known to differ. */
        COMPLETE,
        /** Other rows are still to be followed. */
        EARLY,
        OUT_OF_TIME
    }

    /** The rows that the other side was not seen to have, as candidates, and why it may be behind. */
    public record Pass(End end, List<Difference> unseen, List<String> troubles) {}

    private final RunContext workplace;
    private final TablePlan plan;
    private final SessionPair sessions;
    private final KeyReader lookup;
    private final ChainVersionReader versions;
    private final ReplicationProgress positions;
    private final long mostBytes;
    private final Side side;
    private final Session other;
    private final Set<Long> stalls;

    /** How long the followed side took in the last round. */
    private long readNanos;

    public UpdateChainFollower(RunContext workplace, TablePlan plan, SessionPair sessions, Side side, Set<Long> stalls) {
        this.side = side;
        this.stalls = stalls;
        other = side == Side.ONE ? sessions.side2() : sessions.side1();
        this.workplace = workplace;
        this.plan = plan;
        this.sessions = sessions;
        lookup = new KeyReader(plan);
        versions = new ChainVersionReader(plan, lookup, side);
        positions = plan.progress();
        mostBytes = lookup.mostBytes();
    }

    /** Goes on until some rows are overdue, besides those under keys that are {@code known} to differ. */
    public Pass follow(String snapshot, List<Iterable<Difference>> known) {
        workplace.throttle().awaitRoom();
        workplace.throttle().admit(plan.size().heapBytes());
        Session source = sessions.get(side);
        // The open cursor keeps every later version from being pruned, while READ COMMITTED lets queries see them.
        source.begin(
                "ISOLATION LEVEL READ COMMITTED READ ONLY",
                plan.settings(),
                "SET LOCAL cursor_tuple_fraction = 1; DECLARE written NO SCROLL CURSOR FOR "
                        + plan.select(
                                side,
                                "tableoid::regclass AS relation, ctid, octet_length(ROW("
                                        + String.join(", ", plan.fields(side)) + ")::text) AS bytes",
                                ScanSnapshot.writtenSince(snapshot)));
        // Before the scan, since WAL that it writes by pruning is not sent while this transaction is open.
        TimedLsnSample start = mark();
        Deque<ResultRow> rest = new ArrayDeque<>(fetch());
        Pass pass;
        do {
            Set<UpdateChain> trails = new LinkedHashSet<>();
            for (long bytes = 0; !rest.isEmpty() && bytes < mostBytes; ) {
                ResultRow row = rest.remove();
                UpdateChain trail =
                        new UpdateChain(row.text("relation"), row.text("ctid"), start, TRAIL_BYTES + 2 * row.number("bytes"));
                trails.add(trail);
                bytes += trail.bytes();
                if (rest.isEmpty()) {
                    rest.addAll(fetch());
                }
            }
            pass = follow(trails, !rest.isEmpty(), known);
        } while (!rest.isEmpty() && pass.unseen.isEmpty());
        source.commit();
        return pass;
    }

    private List<ResultRow> fetch() {
        return sessions.get(side).query("FETCH " + MOST_ROWS + " FROM written");
    }

    private TimedLsnSample mark() {
        return new TimedLsnSample(plan, positions.readWithin(sessions, side));
    }

    private Pass follow(Set<UpdateChain> trails, boolean more, List<Iterable<Difference>> known) {
        TimedLsnSample first = mark();
        long deadline = first.deadline(stalls);
        int blindRounds = 0;
        for (int round = 0; !trails.stream().allMatch(UpdateChain::hasArrived); round++) {
            TimedLsnSample mark = round(trails, round);
            boolean late = System.nanoTime() - deadline >= 0 && round >= MIN_ROUNDS;
            if (round == 0 || late || trails.stream().anyMatch(UpdateChain::isOverdue)) {
                removeKnown(trails, known);
            }
            if (trails.size() > MAX_KEPT) {
                trails.removeIf(trail -> trail.hasArrived() && !trail.isRestless());
            }
            List<UpdateChain> open =
                    trails.stream().filter(trail -> !trail.hasArrived()).toList();
            List<UpdateChain> unseen = open.stream()
                    .filter(trail -> trail.latest() != null && (late || trail.isOverdue()))
                    .toList();
            if (!unseen.isEmpty()) {
                if (late) {
                    mark.noteStall(first, stalls);
                }
                End end = late ? End.OUT_OF_TIME : more || unseen.size() < open.size() ? End.EARLY : End.COMPLETE;
                return new Pass(end, candidates(unseen), mark.reading().troubles());
            }
            if (late && !open.isEmpty() && ++blindRounds > MOST_BLIND_ROUNDS) {
                throw new PgcmpException("a row on " + side + " changes too quickly to be read");
            }
        }
        return new Pass(End.COMPLETE, List.of(), List.of());
    }

    /** Short at first, since a row that never rests is seen on both sides only by chance. Many rows take long to read. */
    private static Duration pause(int round, int rows) {
        return Duration.ofNanos(Math.min(round, 500) * 100_000L + Math.min(round, 10) * 20_000L * rows);
    }

    /**
     * Both sides' snapshots are taken close together, however long the rows then take to find. Where rows can have
     * twins, the other side's comes first, so that it shows none that is not counted. Twins must stand still from one
     * round to the next, so for them every second round follows without a pause.
     */
    private TimedLsnSample round(Set<UpdateChain> trails, int round) {
        boolean counting = round % 2 == 1 && trails.stream().anyMatch(UpdateChain::awaitsCount);
        workplace.connections().sleep(counting ? Duration.ZERO : pause(round, trails.size()));
        workplace.throttle().admit(lookup.scannedBytes());
        TimedLsnSample read = mark();
        trails.forEach(trail -> trail.noteRead(read));
        TimedLsnSample now = read;
        while (counting
                && TimedLsnSample.hasLsns(plan)
                && !now.confirms(read)
                && now.nanos() - read.nanos() < MAX_DELIVERY_NANOS) {
            now = mark();
        }
        for (UpdateChain trail : trails) {
            trail.noteDelivery(now);
        }
        long bytes = trails.stream().mapToLong(UpdateChain::bytes).sum();
        int sightings = (int) Math.max(3, Math.min(MOST_SIGHTINGS, mostBytes / bytes));
        boolean otherFirst =
                !plan.unique() && (round % 2 == 1 || trails.stream().noneMatch(UpdateChain::isRestless));
        if (otherFirst) {
            Snapshots.begin(other, plan);
        }
        Duration lag = guessLag();
        long started = System.nanoTime();
        sessions.each(session -> {
            if (session.side() == side) {
                versions.advance(session, trails, sightings);
                readNanos = System.nanoTime() - started;
            } else if (!otherFirst) {
                workplace.connections().sleep(lag);
                Snapshots.begin(session, plan);
            }
        });
        if (side == Side.ONE && plan.servers().side1().inRecovery()) {
            advanceTo(now.reading(), trails, sightings);
        }
        versions.findArrived(other, trails, plan.unique() || otherFirst);
        other.commit();
        return now;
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
    private void advanceTo(LsnSample reading, Set<UpdateChain> trails, int sightings) {
        long replayed = reading.written();
        for (int taken = 1; taken < sightings && replayed < reading.received() && !trails.isEmpty(); taken++) {
            replayed = sessions.side1()
                    .one("SELECT " + ReplicationProgress.WRITTEN + " AS at")
                    .number("at");
            versions.advance(sessions.side1(), trails, sightings);
        }
    }

    private void removeKnown(Set<UpdateChain> trails, List<Iterable<Difference>> known) {
        if (!trails.isEmpty()) {
            Map<List<@Nullable String>, List<UpdateChain>> byKey = byKey(trails);
            known.forEach(some -> some.forEach(difference ->
                    byKey.getOrDefault(difference.key(), List.of()).forEach(trails::remove)));
        }
    }

    private List<Difference> candidates(List<UpdateChain> trails) {
        return byKey(trails).values().stream()
                .flatMap(List::stream)
                .map(trail -> ChainVersionReader.alone(lookup.rows(), side, requireNonNull(trail.latest())))
                .toList();
    }

    private Map<List<@Nullable String>, List<UpdateChain>> byKey(Iterable<UpdateChain> trails) {
        Map<List<@Nullable String>, List<UpdateChain>> byKey = new HashMap<>();
        for (UpdateChain trail : trails) {
            TextTuple row = trail.latest();
            if (row != null) {
                byKey.computeIfAbsent(lookup.rows().key(row), key -> new ArrayList<>())
                        .add(trail);
            }
        }
        return byKey;
    }
}
