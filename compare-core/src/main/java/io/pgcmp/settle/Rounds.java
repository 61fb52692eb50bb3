package io.pgcmp.settle;

import static java.util.Objects.requireNonNull;

import io.pgcmp.catalog.Table;
import io.pgcmp.compare.Allowance;
import io.pgcmp.compare.Lookup;
import io.pgcmp.compare.Snapshots;
import io.pgcmp.compare.Workplace;
import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Options;
import io.pgcmp.model.Side;
import io.pgcmp.model.Units;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.replication.LsnSample;
import io.pgcmp.replication.ReplicationMode;
import io.pgcmp.replication.ReplicationProgress;
import io.pgcmp.spool.Differences;
import io.pgcmp.spool.Scratch;
import io.pgcmp.spool.Spool;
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
 * position. A key is cleared when the sides have met. It is drift when it differs, side 2 has applied the position
 * noted after it last moved, and it has moved on neither side since.
 */
final class Rounds {
    /** Without row versions a value can change and change back unseen, so it must stand still many times over. */
    private static final int ROUNDS_WITHOUT_VERSIONS = 12;

    /** A row that never rests needs some quick rounds for the sides to meet; after them, spare the servers. */
    private static final int QUICK_ROUNDS = 500;

    private static final int MOST_QUICK_KEYS = 1000;

    private static final long SECOND = 1_000_000_000;

    /** One is enough to act on; a few more are listed if nothing else can be done. */
    private static final int MOST_DOUBTFUL = 100;

    /**
     * What there is to say besides the differences.
     *
     * @param doubtful some candidates that were cleared, perhaps only because their row has left the key
     */
    record Result(List<Difference> doubtful, List<String> notes) {}

    private record Mark(LsnSample reading, long nanos) {}

    private final Workplace workplace;
    private final TablePlan plan;
    private final Sessions sessions;
    private final ReplicationMode mode;
    private final Lookup lookup;
    private final ReplicationProgress positions;
    private final long settleNanos;
    private final Differences settled;
    private final List<Mark> marks = new ArrayList<>();
    private final Set<String> awaited = new HashSet<>();
    private final Set<List<@Nullable String>> doubtful = new HashSet<>();
    private final boolean wary;
    private int latestMove;

    /** Each round has a file of its own, so that they do not add up on the disk. */
    private Scratch watchFile = new Scratch();

    /** If {@code wary}, every missing row that is cleared is doubtful, and not just one whose key is left empty. */
    Rounds(Workplace workplace, TablePlan plan, Sessions sessions, boolean wary, Differences settled) {
        this.workplace = workplace;
        this.plan = plan;
        this.sessions = sessions;
        mode = plan.mode();
        lookup = new Lookup(plan);
        positions = plan.progress();
        settleNanos = plan.options().get(Options.SETTLE).toNanos();
        this.wary = wary;
        this.settled = settled;
    }

    /** Call once. */
    Result decide(Iterable<Difference> candidates, Set<Long> stalls) {
        try {
            Spool<Watch> open = new Spool<>(watchFile, Watch.CODEC);
            Watch.startAll(candidates, open::add);
            List<String> notes = notes(watch(open, stalls));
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
    private LsnSample watch(Spool<Watch> open, Set<Long> stalls) {
        Spool<Watch> left = round(open, null, false);
        Mark now = mark();
        long first = now.reading.applied();
        boolean behind = first >= 0 && first < now.reading.written();
        long deadline = now.nanos + (stalls.contains(first) ? Math.min(settleNanos, SECOND / 4) : settleNanos);
        for (long pause = SECOND / 8; left.size() > 0; pause = Math.min(2 * pause, 4 * SECOND)) {
            marks.add(now);
            now = await(now, Math.min(deadline - now.nanos, patience(left.size(), pause)));
            boolean last = now.nanos - deadline >= 0;
            left = round(left, now, last);
            now = left.size() > 0 ? mark() : now;
        }
        if (settled.counts().unsettled() > 0 && behind && now.nanos - deadline >= 0 && now.reading.applied() == first) {
            stalls.add(first);
        }
        return now.reading;
    }

    /**
     * How long the next round may wait for side 2. Waiting would let side 2 pass every state in which a restless row was
     * seen on side 1, so those are read as often as can be. Many rows take long to read, and are read less often.
     */
    private long patience(long keys, long pause) {
        boolean restless = latestMove > 0 && latestMove == marks.size() - 1;
        if (restless && keys <= MOST_QUICK_KEYS) {
            return marks.size() > QUICK_ROUNDS ? SECOND / 20 : 0;
        }
        return pause + keys * 20_000;
    }

    private Mark mark() {
        return new Mark(positions.read(sessions), System.nanoTime());
    }

    /** Waits until the next round can confirm every key that has not moved, or for at most so long. */
    private Mark await(Mark start, long mostNanos) {
        Mark now = start;
        long nap = marks.size() > QUICK_ROUNDS ? SECOND / 20 : SECOND / 4000;
        do {
            workplace.connections().sleep(Duration.ofNanos(Math.min(nap, start.nanos + mostNanos - now.nanos)));
            nap = Math.min(2 * nap, SECOND / 10);
            now = mark();
        } while (now.nanos - start.nanos < mostNanos
                && !(passed(marks.get(latestMove), now) && Collections.disjoint(awaited, now.reading.writers())));
        return now;
    }

    private boolean passed(Mark mark, Mark now) {
        return now.reading.hasDelivered(mark.reading)
                && (mode != ReplicationMode.BY_TIME || now.nanos - mark.nanos >= settleNanos);
    }

    /** @param before the positions as they stood before the round; null in the first */
    private Spool<Watch> round(Spool<Watch> watches, @Nullable Mark before, boolean last) {
        Scratch previous = watchFile;
        watchFile = new Scratch();
        Spool<Watch> left = new Spool<>(watchFile, Watch.CODEC);
        awaited.clear();
        latestMove = 0;
        try (previous) {
            lookup.inBatches(
                    watches,
                    watch -> watch.wanted().bytes(),
                    (batch, allowance) -> look(batch, allowance, before, last, left));
        }
        return left;
    }

    private void look(List<Watch> batch, Allowance allowance, @Nullable Mark before, boolean last, Spool<Watch> left) {
        workplace.throttle().awaitRoom();
        workplace.throttle().admit(lookup.scannedBytes());
        Map<List<@Nullable String>, Look> looks = new HashMap<>();
        batch.forEach(watch -> looks.put(watch.wanted().key(), new Look(lookup.rows())));
        read(sessions.side2(), looks, allowance);
        boolean level = awaitStandbyOnSide1();
        read(sessions.side1(), looks, allowance);
        if (allowance.isExceeded()) {
            return;
        }
        for (Watch old : batch) {
            Look look = requireNonNull(looks.get(old.wanted().key()));
            Watch watch = look.judge() ? old.after(look, marks.size()) : null;
            if (watch == null || watch.sidesMet(plan.layout().keyless())) {
                if (doubtful.size() < MOST_DOUBTFUL && old.mayHaveMoved(look, wary)) {
                    doubtful.add(old.wanted().key());
                }
                continue;
            }
            if (level && before != null && isDrift(watch, look, before)) {
                look.differences(settled::add);
            } else if (last) {
                look.differences(difference -> settled.add(difference.unsettled()));
            } else {
                latestMove = Math.max(latestMove, watch.since());
                left.add(watch);
            }
        }
    }

    private void read(Session session, Map<List<@Nullable String>, Look> looks, Allowance allowance) {
        Side side = session.side();
        Snapshots.begin(session, plan);
        lookup.read(
                session,
                looks.keySet(),
                Look.versionFields(plan.tables().get(side)),
                allowance.guard((row, selected) ->
                        requireNonNull(looks.get(lookup.rows().key(row))).add(side, row, selected)));
        session.commit();
    }

    /** A standby on side 1 can be behind side 2. Returns whether it has replayed all that side 2 may have shown. */
    private boolean awaitStandbyOnSide1() {
        if (!plan.servers().side1().inRecovery() || mode == ReplicationMode.BY_TIME) {
            return true;
        }
        Mark start = mark();
        for (Mark now = start; now.reading.written() < start.reading.received(); now = mark()) {
            if (now.nanos - start.nanos > SECOND) {
                return false;
            }
            workplace.connections().sleep(Duration.ofMillis(5));
        }
        return true;
    }

    private boolean isDrift(Watch watch, Look look, Mark before) {
        int rounds = marks.size() - watch.since();
        if (rounds == 0) {
            return false;
        }
        Mark since = marks.get(watch.since());
        List<String> writers = look.mustOutlast(since.reading);
        awaited.addAll(writers);
        boolean trusted = plan.tables().both(Table::physical)
                || mode == ReplicationMode.BY_TIME
                || rounds >= ROUNDS_WITHOUT_VERSIONS
                || (rounds > 1 && since.reading.written() == before.reading.written());
        return trusted && passed(since, before) && Collections.disjoint(writers, before.reading.writers());
    }

    private List<String> notes(LsnSample reading) {
        List<String> notes = new ArrayList<>();
        if (mode == ReplicationMode.BY_TIME) {
            notes.add(
                    "side 2's applied position cannot be read, so differences were re-checked by time, which is the weaker check");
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
            notes.add(unsettled(plan, causes.isEmpty() ? "they kept changing" : String.join("; ", causes)));
        }
        return notes;
    }

    static String unsettled(TablePlan plan, String cause) {
        return "some rows did not settle within " + Units.time(plan.options().get(Options.SETTLE)) + ": " + cause;
    }
}
