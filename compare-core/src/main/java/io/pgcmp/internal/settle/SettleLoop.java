package io.pgcmp.internal.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.recheck.KeyHistory;
import io.pgcmp.internal.recheck.KeyObservation;
import io.pgcmp.internal.recheck.KeyObserver;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.TimedLsnSample;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys of some candidates round after round, until {@link InFlightRule} has cleared or confirmed each or the
 * time is up. This class decides only when to read. It is used once.
 */
final class SettleLoop {
    /** A row that is updated all the time needs many quick rounds to be cleared. After so many, spare the servers. */
    private static final int MAX_QUICK_ROUNDS = 500;

    private static final int MAX_QUICK_KEYS = 1000;

    /** One is enough to act on; a few more are listed if nothing else can be done. */
    private static final int MAX_POSSIBLY_MOVED = 100;

    /** The more slices wait, the less often each one asks the servers. */
    private static final long MILLIS_PER_WAITING_SLICE = 25;

    /** Which of the missing rows that turn up on side 2 may be other rows, which have taken the key of a lost one. */
    enum SuspectArrivals {
        NONE,
        /** Those with other values than the scan found. */
        CHANGED,
        /** Side 2 had already had the time to get the missing rows. */
        ALL
    }

    private final RunContext context;
    private final TablePlan plan;
    private final SessionSource source;
    private final DifferenceSpool settled;
    private final SuspectArrivals suspects;
    private final InFlightRule rule;
    private final KeyReader reader;
    private final KeyObserver observer;

    /** The sample taken after each round. */
    private final List<TimedLsnSample> samples = new ArrayList<>();

    private final Set<String> awaitedTransactions = new HashSet<>();
    private final Set<List<@Nullable String>> possiblyMoved = new HashSet<>();
    private final List<String> causes = new ArrayList<>();

    /** The last round whose sample side 2 must apply before the pending keys can be decided. */
    private int awaitedRound;

    /** Time spent waiting for a worker slot, which does not count towards --settle. */
    private Duration queued = Duration.ZERO;

    /** Each round has a file of its own, so that they do not add up on the disk. */
    private TempFile pendingFile = new TempFile();

    /** Prepares to add the confirmed and the unsettled differences to {@code settled}. */
    SettleLoop(
            RunContext context,
            TablePlan plan,
            SessionSource source,
            SuspectArrivals suspects,
            DifferenceSpool settled) {
        this.context = context;
        this.plan = plan;
        this.source = source;
        this.suspects = suspects;
        this.settled = settled;
        rule = InFlightRule.of(plan);
        reader = new KeyReader(plan);
        observer = new KeyObserver(plan, reader, context.sessionPool());
    }

    /** Returns some of the candidates that were cleared, but perhaps only because a lost row has moved to another key. */
    List<Difference> run(Iterable<Difference> candidates, Set<Long> stalls) {
        try {
            Spool<PendingKey> pending = new Spool<>(pendingFile, PendingKey.CODEC);
            KeyDifferences.of(candidates).forEach(key -> pending.add(PendingKey.of(key)));
            Spool<PendingKey> left = round(pending, null, false);
            if (left.size() > 0) {
                repeatRounds(left, stalls);
            }
        } finally {
            pendingFile.close();
        }
        List<Difference> cleared = new ArrayList<>();
        for (Iterator<Difference> rest = candidates.iterator(); !possiblyMoved.isEmpty() && rest.hasNext(); ) {
            Difference candidate = rest.next();
            if (possiblyMoved.remove(candidate.key())) {
                cleared.add(candidate);
            }
        }
        return cleared;
    }

    /** Why some rows are unsettled; empty if none is. */
    List<String> causes() {
        return causes;
    }

    private void repeatRounds(Spool<PendingKey> pending, Set<Long> stalls) {
        TimedLsnSample first = source.with(observer::sample);
        Deadline deadline = first.deadline(rule.settleTime(), stalls);
        long unsettledBefore = settled.counts().unsettled();
        Spool<PendingKey> left = pending;
        TimedLsnSample now = first;
        for (long pauseMillis = rule.hasLsns() ? 125 : 500;
                left.size() > 0;
                pauseMillis = Math.min(2 * pauseMillis, 4000)) {
            samples.add(now);
            now = awaitProgress(min(deadline.plus(queued).remaining(), maxPause(left.size(), pauseMillis)));
            Duration waited = now.taken().since(first.taken()).minus(queued);
            boolean last = waited.compareTo(deadline.timeout()) >= 0;
            left = round(left, now, last);
            now = left.size() > 0 ? source.with(observer::sample) : now;
        }
        if (settled.counts().unsettled() > unsettledBefore) {
            now.recordStall(first, stalls);
            explain(now.lsns());
        }
    }

    /**
     * How long to wait for side 2 before the next round. Rows that keep changing are read as often as can be, to catch
     * side 2 in a state that side 1 was seen in. Many rows take long to read, and are read less often.
     */
    private Duration maxPause(long keys, long pauseMillis) {
        boolean changing = awaitedRound > 0 && awaitedRound == samples.size() - 1;
        if (changing && keys <= MAX_QUICK_KEYS && plan.unique()) {
            return Duration.ofMillis(samples.size() > MAX_QUICK_ROUNDS ? 50 : 0);
        }
        return Duration.ofMillis(pauseMillis + keys / 50 + source.waitingSlices() * MILLIS_PER_WAITING_SLICE);
    }

    /**
     * Waits until the next round can decide every key that stays unchanged, or for at most so long. Twins can be counted
     * only if two rounds follow each other closely, so for them every second round stays quick.
     */
    private TimedLsnSample awaitProgress(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        boolean quick = samples.size() <= MAX_QUICK_ROUNDS || (!plan.unique() && samples.size() % 2 == 0);
        Duration interval = !rule.hasLsns() ? timeout : quick ? Duration.ofNanos(250_000) : Duration.ofMillis(50);
        while (true) {
            Duration sleep = interval.plusMillis(source.waitingSlices() * MILLIS_PER_WAITING_SLICE / 2);
            queued = queued.plus(source.sleep(min(sleep, deadline.remaining())));
            interval = min(interval.multipliedBy(2), Duration.ofMillis(100));
            boolean late = deadline.hasPassed();
            TimedLsnSample now = source.with(observer::sample);
            context.progress().waitFor(now.lsns().troubles());
            boolean ended = Collections.disjoint(awaitedTransactions, now.lsns().writers());
            if (late || (ended && rule.isApplied(samples.get(awaitedRound), now))) {
                return now;
            }
        }
    }

    private static Duration min(Duration one, Duration other) {
        return one.compareTo(other) <= 0 ? one : other;
    }

    /** Returns the keys that are still pending. In the last round they are reported as unsettled instead. */
    private Spool<PendingKey> round(Spool<PendingKey> pending, @Nullable TimedLsnSample latest, boolean last) {
        TempFile previous = pendingFile;
        pendingFile = new TempFile();
        Spool<PendingKey> left = new Spool<>(pendingFile, PendingKey.CODEC);
        awaitedTransactions.clear();
        awaitedRound = 0;
        try (previous) {
            reader.inBatches(pending, key -> key.sized().bytes(), (batch, budget) -> {
                context.throttle().awaitRoom();
                context.throttle().admit(reader.scannedBytes());
                Map<TextTuple, CandidateRows> rows = new HashMap<>();
                batch.forEach(key -> rows.put(key.sized().key(), new CandidateRows(reader.rows())));
                boolean replayed = source.with(sessions -> {
                    boolean caughtUp = observer.observe(sessions, rows, side -> List.of(), budget);
                    List.of(sessions.side2(), sessions.side1()).forEach(Session::commit);
                    return caughtUp;
                });
                for (PendingKey key : budget.isExceeded() ? List.<PendingKey>of() : batch) {
                    decide(key, requireNonNull(rows.get(key.sized().key())), replayed ? latest : null, last, left);
                }
                rows.values().forEach(CandidateRows::discard);
            });
        }
        return left;
    }

    private void decide(
            PendingKey key, CandidateRows rows, @Nullable TimedLsnSample latest, boolean last, Spool<PendingKey> left) {
        KeyObservation seen = rows.compare();
        KeyHistory history = key.history().after(seen, samples.size(), rule);
        InFlightRule.Verdict verdict = rule.decide(seen, history, samples, latest);

        if (verdict == InFlightRule.Verdict.CLEARED) {
            if (possiblyMoved.size() < MAX_POSSIBLY_MOVED && mayHaveMoved(key, rows)) {
                possiblyMoved.add(key.sized().key());
            }
        } else if (verdict == InFlightRule.Verdict.DRIFT) {
            rows.confirmed(settled::add);
        } else {
            awaitedRound = Math.max(awaitedRound, history.unchangedSince());
            if (verdict == InFlightRule.Verdict.AWAIT_TRANSACTIONS) {
                awaitedTransactions.addAll(rule.transactionsToAwait(seen, samples.get(history.unchangedSince())));
            } else {
                awaitedRound =
                        Math.max(awaitedRound, Math.min(samples.size(), rule.decisiveRound(seen, history, samples)));
            }
            if (last) {
                rows.unsettled(settled::add);
            } else {
                left.add(key.with(history));
            }
        }
    }

    /** Whether a key may have been cleared only because a lost row has left it. */
    private boolean mayHaveMoved(PendingKey key, CandidateRows rows) {
        boolean suspect = switch (suspects) {
            case NONE -> false;
            case CHANGED -> key.kind() == Difference.Kind.MISSING && !rows.isAsScanned(key);
            case ALL -> key.kind() != Difference.Kind.CHANGED;
        };
        KeyObservation seen = rows.observation();
        return (rule.twoWay() || key.kind() != Difference.Kind.EXTRA)
                && (suspect || seen.isAbsent(Side.ONE) || seen.isAbsent(Side.TWO));
    }

    private void explain(LsnSample lsns) {
        causes.addAll(lsns.troubles());
        if (plan.servers().side1().inRecovery() && lsns.written() < lsns.received()) {
            causes.add(
                    "side 1, a standby, is " + Units.size(lsns.received() - lsns.written()) + " of WAL behind side 2");
        }
        if (!Collections.disjoint(awaitedTransactions, lsns.writers())) {
            causes.add("a transaction on side 1 that wrote to the table has not ended");
        }
        if (causes.isEmpty()) {
            causes.add(Settler.KEPT_CHANGING);
            if (!rule.hasRowVersions()) {
                causes.add("through a view or column grants, they must be read unchanged in many rounds");
            }
        }
    }
}
