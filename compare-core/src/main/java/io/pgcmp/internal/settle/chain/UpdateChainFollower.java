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
    private static final int MAX_BLIND_ROUNDS = 500;

    /** Twins are first seen in one round, and counted in the next. */
    private static final int MIN_ROUNDS = 2;

    private static final int MAX_ROWS = 50_000;
    private static final int MAX_SIGHTINGS = 256;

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

    private final RunContext context;
    private final TablePlan plan;
    private final SessionPair sessions;
    private final KeyReader lookup;
    private final ChainVersionReader versions;
    private final ReplicationProgress progress;
    private final long maxBytes;
    private final Side side;
    private final Session other;
    private final Set<Long> stalls;

    /** How long the followed side took in the last round. */
    private long readNanos;

    public UpdateChainFollower(RunContext context, TablePlan plan, SessionPair sessions, Side side, Set<Long> stalls) {
        this.side = side;
        this.stalls = stalls;
        other = side == Side.ONE ? sessions.side2() : sessions.side1();
        this.context = context;
        this.plan = plan;
        this.sessions = sessions;
        lookup = new KeyReader(plan);
        versions = new ChainVersionReader(plan, lookup, side);
        progress = plan.progress();
        maxBytes = lookup.maxBytes();
    }

    /** Goes on until some rows are overdue, besides those under keys that are {@code known} to differ. */
    public Pass follow(String snapshot, List<Iterable<Difference>> known) {
        context.throttle().awaitRoom();
        context.throttle().admit(plan.size().heapBytes());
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
            Set<UpdateChain> chains = new LinkedHashSet<>();
            for (long bytes = 0; !rest.isEmpty() && bytes < maxBytes; ) {
                ResultRow row = rest.remove();
                UpdateChain chain = new UpdateChain(
                        row.text("relation"), row.text("ctid"), start, TRAIL_BYTES + 2 * row.number("bytes"));
                chains.add(chain);
                bytes += chain.bytes();
                if (rest.isEmpty()) {
                    rest.addAll(fetch());
                }
            }
            pass = follow(chains, !rest.isEmpty(), known);
        } while (!rest.isEmpty() && pass.unseen.isEmpty());
        source.commit();
        return pass;
    }

    private List<ResultRow> fetch() {
        return sessions.get(side).query("FETCH " + MAX_ROWS + " FROM written");
    }

    private TimedLsnSample mark() {
        return new TimedLsnSample(plan, progress.readWithin(sessions, side));
    }

    private Pass follow(Set<UpdateChain> chains, boolean more, List<Iterable<Difference>> known) {
        TimedLsnSample first = mark();
        long deadline = first.deadline(stalls);
        int blindRounds = 0;
        for (int round = 0; !chains.stream().allMatch(UpdateChain::hasArrived); round++) {
            TimedLsnSample mark = round(chains, round);
            boolean late = System.nanoTime() - deadline >= 0 && round >= MIN_ROUNDS;
            if (round == 0 || late || chains.stream().anyMatch(UpdateChain::isOverdue)) {
                removeKnown(chains, known);
            }
            if (chains.size() > MAX_KEPT) {
                chains.removeIf(chain -> chain.hasArrived() && !chain.isRestless());
            }
            List<UpdateChain> open =
                    chains.stream().filter(chain -> !chain.hasArrived()).toList();
            List<UpdateChain> unseen = open.stream()
                    .filter(chain -> chain.latest() != null && (late || chain.isOverdue()))
                    .toList();
            if (!unseen.isEmpty()) {
                if (late) {
                    mark.noteStall(first, stalls);
                }
                End end = late ? End.OUT_OF_TIME : more || unseen.size() < open.size() ? End.EARLY : End.COMPLETE;
                return new Pass(end, candidates(unseen), mark.reading().troubles());
            }
            if (late && !open.isEmpty() && ++blindRounds > MAX_BLIND_ROUNDS) {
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
    private TimedLsnSample round(Set<UpdateChain> chains, int round) {
        boolean counting = round % 2 == 1 && chains.stream().anyMatch(UpdateChain::awaitsCount);
        context.sessionPool().sleep(counting ? Duration.ZERO : pause(round, chains.size()));
        context.throttle().admit(lookup.scannedBytes());
        TimedLsnSample read = mark();
        chains.forEach(chain -> chain.noteRead(read));
        TimedLsnSample now = read;
        while (counting
                && TimedLsnSample.hasLsns(plan)
                && !now.confirms(read)
                && now.nanos() - read.nanos() < MAX_DELIVERY_NANOS) {
            now = mark();
        }
        for (UpdateChain chain : chains) {
            chain.noteDelivery(now);
        }
        long bytes = chains.stream().mapToLong(UpdateChain::bytes).sum();
        int sightings = (int) Math.max(3, Math.min(MAX_SIGHTINGS, maxBytes / bytes));
        boolean otherFirst =
                !plan.unique() && (round % 2 == 1 || chains.stream().noneMatch(UpdateChain::isRestless));
        if (otherFirst) {
            Snapshots.begin(other, plan);
        }
        Duration lag = guessLag();
        long started = System.nanoTime();
        sessions.each(session -> {
            if (session.side() == side) {
                versions.advance(session, chains, sightings);
                readNanos = System.nanoTime() - started;
            } else if (!otherFirst) {
                context.sessionPool().sleep(lag);
                Snapshots.begin(session, plan);
            }
        });
        if (side == Side.ONE && plan.servers().side1().inRecovery()) {
            advanceTo(now.reading(), chains, sightings);
        }
        versions.findArrived(other, chains, plan.unique() || otherFirst);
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
    private void advanceTo(LsnSample reading, Set<UpdateChain> chains, int sightings) {
        long replayed = reading.written();
        for (int taken = 1; taken < sightings && replayed < reading.received() && !chains.isEmpty(); taken++) {
            replayed = sessions.side1()
                    .one("SELECT " + ReplicationProgress.WRITTEN + " AS at")
                    .number("at");
            versions.advance(sessions.side1(), chains, sightings);
        }
    }

    private void removeKnown(Set<UpdateChain> chains, List<Iterable<Difference>> known) {
        if (!chains.isEmpty()) {
            Map<List<@Nullable String>, List<UpdateChain>> byKey = byKey(chains);
            known.forEach(some -> some.forEach(difference ->
                    byKey.getOrDefault(difference.key(), List.of()).forEach(chains::remove)));
        }
    }

    private List<Difference> candidates(List<UpdateChain> chains) {
        return byKey(chains).values().stream()
                .flatMap(List::stream)
                .map(chain -> ChainVersionReader.alone(lookup.rows(), side, requireNonNull(chain.latest())))
                .toList();
    }

    private Map<List<@Nullable String>, List<UpdateChain>> byKey(Iterable<UpdateChain> chains) {
        Map<List<@Nullable String>, List<UpdateChain>> byKey = new HashMap<>();
        for (UpdateChain chain : chains) {
            TextTuple row = chain.latest();
            if (row != null) {
                byKey.computeIfAbsent(lookup.rows().key(row), key -> new ArrayList<>())
                        .add(chain);
            }
        }
        return byKey;
    }
}
