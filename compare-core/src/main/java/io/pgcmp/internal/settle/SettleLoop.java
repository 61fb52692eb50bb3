package io.pgcmp.internal.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyObservation;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Note;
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
 * Decides the keys of some candidates. Each round reads them on side 2, then on side 1, and then notes side 1's WAL
 * position. A unique key is cleared when the sides have met; any other when it is equal and has stood still on side 1
 * since a position that side 2 has applied. A key is drift when it differs, and has stood still like that on both sides.
 */
final class SettleLoop {
    /** Without row versions a value can change and change back unseen, so it must stand still many times over. */
    private static final int ROUNDS_WITHOUT_VERSIONS = 12;

    /** A row that never rests needs some quick rounds for the sides to meet; after them, spare the servers. */
    private static final int QUICK_ROUNDS = 500;

    private static final int MAX_QUICK_KEYS = 1000;

    private static final long SECOND = TimedLsnSample.SECOND;

    /** The more slices wait, the less often each one asks the servers. */
    private static final long REST_NANOS_A_SLICE = SECOND / 40;

    /** One is enough to act on; a few more are listed if nothing else can be done. */
    private static final int MAX_DOUBTFUL = 100;

    /**
     * What there is to say besides the differences.
     *
     * @param doubtful some candidates that were cleared, perhaps only because their row has left the key
     */
    record Result(List<Difference> doubtful, List<Note> notes) {}

    private final RunContext context;
    private final TablePlan plan;
    private final SessionSource source;
    private final ReplicationMode mode;
    private final KeyReader lookup;
    private final ReplicationProgress progress;
    private final boolean twoWay;
    private final DifferenceSpool settled;
    private final List<TimedLsnSample> marks = new ArrayList<>();
    private final Set<String> awaited = new HashSet<>();
    private final Set<List<@Nullable String>> doubtful = new HashSet<>();
    private final boolean wary;
    private int latestMove;

    /** Time spent waiting for a worker is not spent waiting for side 2, and puts this off. */
    private long deadline;

    /** Each round has a file of its own, so that they do not add up on the disk. */
    private TempFile watchFile = new TempFile();

    /** If {@code wary}, every missing row that is cleared is doubtful, and not just one whose key is left empty. */
    SettleLoop(RunContext context, TablePlan plan, SessionSource source, boolean wary, DifferenceSpool settled) {
        this.context = context;
        this.plan = plan;
        this.source = source;
        mode = plan.mode();
        lookup = new KeyReader(plan);
        progress = plan.progress();
        twoWay = plan.replication().twoWay();
        this.wary = wary;
        this.settled = settled;
    }

    /** Call once. */
    Result decide(Iterable<Difference> candidates, Set<Long> stalls) {
        try {
            Spool<PendingKey> open = new Spool<>(watchFile, PendingKey.CODEC);
            PendingKey.startAll(candidates, open::add);
            List<Note> notes = notes(watch(open, stalls));
            List<Difference> cleared = new ArrayList<>();
            for (Iterator<Difference> rest = candidates.iterator(); !doubtful.isEmpty() && rest.hasNext(); ) {
                Difference candidate = rest.next();
                if (doubtful.remove(candidate.key())) {
                    cleared.add(candidate);
                }
            }
            return new Result(cleared, notes);
        } finally {
            watchFile.close();
        }
    }

    /** Returns the last reading. */
    private LsnSample watch(Spool<PendingKey> open, Set<Long> stalls) {
        Spool<PendingKey> left = round(open, null, false);
        TimedLsnSample first = mark();
        TimedLsnSample now = first;
        deadline = first.deadline(stalls);
        for (long pause = TimedLsnSample.hasLsns(plan) ? SECOND / 8 : SECOND / 2;
                left.size() > 0;
                pause = Math.min(2 * pause, 4 * SECOND)) {
            marks.add(now);
            now = await(now, Math.min(deadline - now.nanos(), patience(left.size(), pause)));
            boolean last = now.nanos() - deadline >= 0;
            left = round(left, now, last);
            now = left.size() > 0 ? mark() : now;
        }
        if (settled.counts().unsettled() > 0 && now.nanos() - deadline >= 0) {
            now.noteStall(first, stalls);
        }
        return now.reading();
    }

    /**
     * How long the next round may wait for side 2. Waiting would let side 2 pass every state in which a restless row was
     * seen on side 1, so those are read as often as can be. Many rows take long to read, and are read less often.
     */
    private long patience(long keys, long pause) {
        boolean restless = latestMove > 0 && latestMove == marks.size() - 1;
        if (restless && keys <= MAX_QUICK_KEYS && plan.unique()) {
            return marks.size() > QUICK_ROUNDS ? SECOND / 20 : 0;
        }
        return pause + keys * 20_000 + source.resting() * REST_NANOS_A_SLICE;
    }

    private TimedLsnSample mark() {
        return source.with(sessions -> new TimedLsnSample(plan, progress.read(sessions)));
    }

    /**
     * Waits until the next round can confirm every key that has not moved, or for at most so long. Twins can be counted
     * only if two rounds follow each other closely, so every second round stays quick for them.
     */
    private TimedLsnSample await(TimedLsnSample start, long maxNanos) {
        TimedLsnSample now = start;
        boolean quick = marks.size() <= QUICK_ROUNDS || (!plan.unique() && marks.size() % 2 == 0);
        long nap = !TimedLsnSample.hasLsns(plan) ? maxNanos : quick ? SECOND / 4000 : SECOND / 20;
        do {
            long left = start.nanos() + maxNanos - now.nanos();
            deadline += source.rest(Duration.ofNanos(Math.min(nap + source.resting() * REST_NANOS_A_SLICE / 2, left)));
            nap = Math.min(2 * nap, SECOND / 10);
            now = mark();
        } while (now.nanos() - start.nanos() < maxNanos
                && !(now.confirms(marks.get(latestMove))
                        && Collections.disjoint(awaited, now.reading().writers())));
        return now;
    }

    /** @param before the positions as they stood before the round; null in the first */
    private Spool<PendingKey> round(Spool<PendingKey> watches, @Nullable TimedLsnSample before, boolean last) {
        TempFile previous = watchFile;
        watchFile = new TempFile();
        Spool<PendingKey> left = new Spool<>(watchFile, PendingKey.CODEC);
        awaited.clear();
        latestMove = 0;
        try (previous) {
            lookup.inBatches(
                    watches,
                    watch -> watch.wanted().bytes(),
                    (batch, budget) -> look(batch, budget, before, last, left));
        }
        return left;
    }

    private void look(
            List<PendingKey> batch,
            MemoryBudget budget,
            @Nullable TimedLsnSample before,
            boolean last,
            Spool<PendingKey> left) {
        context.throttle().awaitRoom();
        context.throttle().admit(lookup.scannedBytes());
        Map<List<@Nullable String>, KeyObservation> looks = new HashMap<>();
        batch.forEach(watch -> looks.put(watch.wanted().key(), new KeyObservation(lookup.rows())));
        boolean caughtUp = source.with(sessions -> {
            read(sessions.side2(), looks, budget);
            boolean replayed = awaitStandbyOnSide1(sessions);
            read(sessions.side1(), looks, budget);
            return replayed;
        });
        for (PendingKey old : budget.isExceeded() ? List.<PendingKey>of() : batch) {
            KeyObservation look = requireNonNull(looks.get(old.wanted().key()));
            boolean differs = look.judge();
            PendingKey watch = old.after(look, marks.size(), twoWay);
            if (watch.sidesMet(plan.unique()) || (!differs && isCertain(watch, look, caughtUp ? before : null))) {
                if (doubtful.size() < MAX_DOUBTFUL && old.mayHaveMoved(look, wary, twoWay)) {
                    doubtful.add(old.wanted().key());
                }
                continue;
            }
            if (differs && caughtUp && before != null && isDrift(watch, look, before)) {
                look.differences(settled::add);
            } else if (last) {
                look.unsettled(settled::add);
            } else {
                latestMove = Math.max(latestMove, watch.both().since());
                left.add(watch);
            }
        }
        looks.values().forEach(KeyObservation::discard);
    }

    /**
     * Whether a look that shows no difference is proof. Without a unique key it need not be:
     *
     * <ol>
     *   <li>Side 2 is read, with one copy too many.
     *   <li>Side 1 inserts a twin, and is read with as many.
     * </ol>
     */
    private boolean isCertain(PendingKey watch, KeyObservation look, @Nullable TimedLsnSample before) {
        int since = watch.written().since();
        return plan.unique()
                || look.isAbsent(Side.ONE)
                || (before != null && since < marks.size() && before.allowsCounting(marks.get(since)));
    }

    private void read(Session session, Map<List<@Nullable String>, KeyObservation> looks, MemoryBudget budget) {
        Side side = session.side();
        Snapshots.begin(session, plan);
        lookup.read(
                session,
                looks.keySet(),
                KeyObservation.versionFields(plan.tables().get(side)),
                budget.guard((row, selected) ->
                        requireNonNull(looks.get(lookup.rows().key(row))).add(side, row, selected)));
        session.commit();
    }

    /** A standby on side 1 can be behind side 2. Returns whether it has replayed all that side 2 may have shown. */
    private boolean awaitStandbyOnSide1(SessionPair sessions) {
        if (!plan.servers().side1().inRecovery() || !TimedLsnSample.hasLsns(plan)) {
            return true;
        }
        long started = System.nanoTime();
        LsnSample start = progress.read(sessions);
        for (LsnSample now = start; now.written() < start.received(); now = progress.read(sessions)) {
            if (System.nanoTime() - started > SECOND) {
                return false;
            }
            context.sessionPool().sleep(Duration.ofMillis(5));
        }
        return true;
    }

    private boolean isDrift(PendingKey watch, KeyObservation look, TimedLsnSample before) {
        int rounds = marks.size() - watch.both().since();
        if (rounds == 0) {
            return false;
        }
        TimedLsnSample since = marks.get(watch.both().since());
        List<String> writers = look.mustOutlast(since.reading());
        awaited.addAll(writers);
        boolean trusted = plan.tables().both(Table::physical)
                || mode == ReplicationMode.BY_TIME
                || rounds >= ROUNDS_WITHOUT_VERSIONS
                || (rounds > 1 && since.reading().written() == before.reading().written());
        return trusted
                && before.confirms(since)
                && Collections.disjoint(writers, before.reading().writers());
    }

    private List<Note> notes(LsnSample reading) {
        List<Note> notes = new ArrayList<>();
        if (mode == ReplicationMode.BY_TIME) {
            notes.add(
                    Note.Code.SETTLED_BY_TIME.note(
                            "side 2's applied position cannot be read, so differences were re-checked by time, which is the weaker check"));
        }
        if (settled.counts().unsettled() > 0) {
            List<String> causes = new ArrayList<>(reading.troubles());
            if (plan.servers().side1().inRecovery() && reading.written() < reading.received()) {
                causes.add("side 1, a standby, is " + Units.size(reading.received() - reading.written())
                        + " of WAL behind side 2");
            }
            if (!Collections.disjoint(awaited, reading.writers())) {
                causes.add("a transaction on side 1 that wrote to the table has not ended");
            }
            notes.add(TimedLsnSample.unsettled(
                    plan, causes.isEmpty() ? "they kept changing" : String.join("; ", causes)));
        }
        return notes;
    }
}
