package io.pgcmp.internal.settle.chain;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.recheck.TimedLsnSample;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.ScanSnapshot;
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
    /** So many rows are followed even after they have arrived, since a lost row may yet be updated to equal one. */
    static final int MAX_ARRIVED_CHAINS = 1000;

    private static final Duration MAX_WAIT_TO_COUNT = Duration.ofMillis(100);

    /** An unsettled row must have been read once to be listed, which may take some rounds beyond the time. */
    private static final int MAX_EXTRA_ROUNDS = 500;

    /** Twins are first seen in one round, and counted in the next. */
    private static final int MIN_ROUNDS = 2;

    private static final int MAX_ROWS = 50_000;
    private static final int MAX_VERSIONS = 256;

    /** Roughly what Java spends on a chain besides its row's text. */
    private static final int CHAIN_OVERHEAD_BYTES = 1000;

    /** Why following stopped. */
    public enum Ending {
        /** Every other row is deleted, on the other side, or known to differ. */
        COMPLETE,
        /** Other rows are still to be followed. */
        EARLY,
        OUT_OF_TIME
    }

    /** The rows that the other side was not seen to have, as candidates, and why it may be behind. */
    public record FollowResult(Ending ending, List<Difference> notFound, List<String> troubles) {}

    private final RunContext context;
    private final TablePlan plan;
    private final SessionPair sessions;
    private final KeyReader reader;
    private final ChainVersionReader versions;
    private final ReplicationProgress progress;
    private final InFlightRule rule;
    private final long maxBytes;
    private final Side side;
    private final Session other;
    private final Set<Long> stalls;

    /** How long the followed side took in the last round. */
    private Duration readTime = Duration.ZERO;

    public UpdateChainFollower(RunContext context, TablePlan plan, SessionPair sessions, Side side, Set<Long> stalls) {
        this.side = side;
        this.stalls = stalls;
        other = sessions.get(side.other());
        this.context = context;
        this.plan = plan;
        this.sessions = sessions;
        reader = new KeyReader(plan);
        versions = new ChainVersionReader(plan, reader, side);
        progress = plan.progress();
        rule = InFlightRule.of(plan);
        maxBytes = reader.maxBytes();
    }

    /**
     * Goes on until some rows are overdue, besides those under keys that are {@code known} to differ.
     *
     * @param possiblyMoved whether a row that the other side lacked may have left its key
     */
    public FollowResult follow(String snapshot, List<Iterable<Difference>> known, boolean possiblyMoved) {
        context.throttle().awaitRoom();
        context.throttle().admit(plan.size().heapBytes());
        Session source = sessions.get(side);
        String fields = "tableoid::regclass AS relation, ctid, octet_length(ROW(%s)::text) AS bytes"
                .formatted(String.join(", ", plan.fields(side)));
        String written = plan.select(side, fields, ScanSnapshot.writtenSince(snapshot));
        // The open cursor keeps every later version from being pruned, while READ COMMITTED lets queries see them.
        String declare = "SET LOCAL cursor_tuple_fraction = 1; DECLARE written NO SCROLL CURSOR FOR " + written;
        source.begin("ISOLATION LEVEL READ COMMITTED READ ONLY", plan.settings(), declare);
        // Sampled before the scan: WAL that the scan writes by pruning is not flushed while this transaction is open.
        TimedLsnSample start = sample();
        Deque<ResultRow> rest = new ArrayDeque<>(fetch());
        boolean awaitsApply = possiblyMoved && rule.hasLsns();
        FollowResult result;
        do {
            Set<UpdateChain> chains = new LinkedHashSet<>();
            for (long bytes = 0; !rest.isEmpty() && bytes < maxBytes; ) {
                ResultRow row = rest.remove();
                long size = CHAIN_OVERHEAD_BYTES + 2 * row.number("bytes");
                chains.add(new UpdateChain(row.text("relation"), row.text("ctid"), start, size, awaitsApply));
                bytes += size;
                if (rest.isEmpty()) {
                    rest.addAll(fetch());
                }
            }
            result = follow(chains, !rest.isEmpty(), known);
        } while (!rest.isEmpty() && result.notFound.isEmpty());
        source.commit();
        return result;
    }

    private List<ResultRow> fetch() {
        return sessions.get(side).query("FETCH " + MAX_ROWS + " FROM written");
    }

    private TimedLsnSample sample() {
        return TimedLsnSample.now(progress.readWithin(sessions, side));
    }

    private FollowResult follow(Set<UpdateChain> chains, boolean more, List<Iterable<Difference>> known) {
        TimedLsnSample first = sample();
        Deadline deadline = first.deadline(rule.settleTime(), stalls);
        int extraRounds = 0;
        for (int round = 0; !chains.stream().allMatch(UpdateChain::hasArrived); round++) {
            TimedLsnSample latest = round(chains, round);
            boolean late = deadline.hasPassed() && round >= MIN_ROUNDS;
            if (round == 0 || late || chains.stream().anyMatch(UpdateChain::isOverdue)) {
                removeKnown(chains, known);
            }
            if (chains.size() > MAX_ARRIVED_CHAINS) {
                chains.removeIf(chain -> chain.hasArrived() && !chain.keepsChanging());
            }
            List<UpdateChain> open =
                    chains.stream().filter(chain -> !chain.hasArrived()).toList();
            List<UpdateChain> notFound = open.stream()
                    .filter(chain -> chain.latestRow() != null && (late || chain.isOverdue()))
                    .toList();
            if (!notFound.isEmpty()) {
                if (late) {
                    latest.recordStall(first, stalls);
                }
                Ending ending = late
                        ? Ending.OUT_OF_TIME
                        : more || notFound.size() < open.size() ? Ending.EARLY : Ending.COMPLETE;
                return new FollowResult(
                        ending, candidates(notFound), latest.lsns().troubles());
            }
            if (late && !open.isEmpty() && ++extraRounds > MAX_EXTRA_ROUNDS) {
                throw new PgcmpException("a row on " + side + " changes too quickly to be read");
            }
        }
        return new FollowResult(Ending.COMPLETE, List.of(), List.of());
    }

    /** Short at first, since a row that keeps changing is seen on both sides only by chance. Longer for more rows. */
    private static Duration pause(int round, int rows) {
        return Duration.ofNanos(Math.min(round, 500) * 100_000L + Math.min(round, 10) * 20_000L * rows);
    }

    /**
     * Reads the chains' latest versions, and looks for them on the other side. The two snapshots are taken close together.
     * Where rows can have twins, the other side's comes first, so that it shows no twin that has not been counted. Twins
     * must stay unchanged from one round to the next, so for them every second round follows without a pause.
     */
    private TimedLsnSample round(Set<UpdateChain> chains, int round) {
        boolean counting = round % 2 == 1 && chains.stream().anyMatch(UpdateChain::awaitsCount);
        context.sessionPool().sleep(counting ? Duration.ZERO : pause(round, chains.size()));
        context.throttle().admit(reader.scannedBytes());
        TimedLsnSample afterRead = sample();
        TimedLsnSample now = counting && rule.hasLsns() ? awaitCountable(afterRead) : afterRead;
        chains.forEach(chain -> chain.addSamples(rule, afterRead, now));
        long bytes = chains.stream().mapToLong(UpdateChain::bytes).sum();
        int maxVersions = (int) Math.max(3, Math.min(MAX_VERSIONS, maxBytes / bytes));
        boolean otherFirst =
                !plan.unique() && (round % 2 == 1 || chains.stream().noneMatch(UpdateChain::keepsChanging));
        if (otherFirst) {
            Snapshots.begin(other, plan);
        }
        Duration lag = guessLag();
        Stopwatch stopwatch = Stopwatch.start();
        sessions.each(session -> {
            if (session.side() == side) {
                versions.advance(session, chains, maxVersions);
                readTime = stopwatch.elapsed();
            } else if (!otherFirst) {
                context.sessionPool().sleep(lag);
                Snapshots.begin(session, plan);
            }
        });
        if (side == Side.ONE && plan.servers().side1().inRecovery()) {
            advanceTo(now.lsns(), chains, maxVersions);
        }
        versions.findArrived(other, chains, plan.unique() || otherFirst);
        other.commit();
        return now;
    }

    private TimedLsnSample awaitCountable(TimedLsnSample since) {
        Deadline deadline = Deadline.after(MAX_WAIT_TO_COUNT);
        TimedLsnSample now = since;
        while (!rule.allowsCounting(since, now) && !deadline.hasPassed()) {
            now = sample();
        }
        return now;
    }

    /**
     * Where each round takes a scan, only a few versions of a busy row are read, and side 2 shows one of them only at the
     * right moment. Its lag is not known, so its snapshot is delayed by a random time, up to that of the scan.
     */
    private Duration guessLag() {
        double exponent = ThreadLocalRandom.current().nextDouble(-0.5, 1);
        double millis = Math.pow(1 + (double) readTime.toNanos() / 1e6, exponent) - 1;
        return Duration.ofNanos((long) (Math.max(0, millis) * 1e6));
    }

    /** A standby on side 1 may have yet to reach the versions that side 2's snapshot shows. */
    private void advanceTo(LsnSample lsns, Set<UpdateChain> chains, int maxVersions) {
        String query = "SELECT " + ReplicationProgress.WRITTEN + " AS at";
        long replayed = lsns.written();
        for (int read = 1; read < maxVersions && replayed < lsns.received() && !chains.isEmpty(); read++) {
            replayed = sessions.side1().one(query).number("at");
            versions.advance(sessions.side1(), chains, maxVersions);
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
                .map(chain -> reader.rows().onlyOn(side, requireNonNull(chain.latestRow())))
                .toList();
    }

    private Map<List<@Nullable String>, List<UpdateChain>> byKey(Iterable<UpdateChain> chains) {
        Map<List<@Nullable String>, List<UpdateChain>> byKey = new HashMap<>();
        for (UpdateChain chain : chains) {
            TextTuple row = chain.latestRow();
            if (row != null) {
                byKey.computeIfAbsent(reader.rows().key(row), key -> new ArrayList<>())
                        .add(chain);
            }
        }
        return byKey;
    }
}
