package io.pgcmp.internal.recheck;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the difference under a key is drift or only in flight. It reads no server and no clock.
 *
 * <p>A key is read in rounds: side 2, then side 1, then an LSN sample. One round proves nothing:
 *
 * <ol>
 *   <li>Side 1 commits an update of row 7.
 *   <li>We read the old row on side 2 and the new row on side 1.
 *   <li>Side 2 applies the update.
 * </ol>
 *
 * So a difference is drift only if side 2 has applied the LSN sampled after some round, and a later round finds the same
 * row versions. They must be the same on both sides, because an absent row has no version: a row that is inserted and
 * deleted between two rounds leaves side 1 looking unchanged.
 *
 * @param uniqueKey if false, rows can have twins (equal rows), and the copies can only be counted
 * @param hasRowVersions whether both sides show {@code xmin} and {@code xmax}; views and column grants do not
 * @param synchronousStandby whether a commit on side 1 may wait for a standby before it becomes visible there
 */
public record InFlightRule(
        ReplicationMode mode,
        boolean uniqueKey,
        boolean twoWay,
        boolean hasRowVersions,
        boolean synchronousStandby,
        Duration settleTime) {

    /** What is known of a key after a round. */
    public enum Verdict {
        CLEARED,
        DRIFT,
        /** The rows have just changed, or have not been read often enough. */
        AWAIT_NEXT_ROUND,
        /** Side 2 has yet to apply the sampled LSN. Where there is none, time has yet to pass. */
        AWAIT_APPLY,
        /** Some of {@link #transactionsToAwait} have not ended. */
        AWAIT_TRANSACTIONS
    }

    /** Without row versions a value can change and change back unseen, so it must be read unchanged many times. */
    static final int MIN_ROUNDS_WITHOUT_VERSIONS = 12;

    /** So can a count. Equal counts take fewer rounds, since a match is then checked by further scans. */
    static final int MIN_ROUNDS_TO_COUNT = 4;

    /** Where nothing can be confirmed, waiting only serves to clear the rows that are in flight. */
    private static final Duration MAX_WAIT_TO_CLEAR = Duration.ofSeconds(8);

    private static final Duration MAX_WAIT_TO_COUNT = Duration.ofSeconds(1);

    public static InFlightRule of(TablePlan plan) {
        boolean onlyClears =
                plan.mode() == ReplicationMode.UNKNOWN_SOURCE && !plan.limits().settleGiven();
        return new InFlightRule(
                plan.mode(),
                plan.unique(),
                plan.replication().twoWay(),
                plan.tables().both(Table::physical),
                plan.servers().side1().hasSynchronousStandby(),
                onlyClears ? MAX_WAIT_TO_CLEAR : plan.limits().settleTime());
    }

    /**
     * Decides a key that has just been read.
     *
     * @param history includes {@code seen}
     * @param samples the sample taken after each earlier round
     * @param latest the last sample before this round; null if there is none, or side 1 is a standby that is behind
     */
    public Verdict decide(
            KeyObservation seen, KeyHistory history, List<TimedLsnSample> samples, @Nullable TimedLsnSample latest) {
        if (mode == ReplicationMode.NONE) {
            return seen.differs() ? Verdict.DRIFT : Verdict.CLEARED;
        }
        if (sidesHaveMet(history) || (!seen.differs() && !needsCounting(seen))) {
            return Verdict.CLEARED;
        }
        int since = history.unchangedSince();
        int rounds = samples.size() - since;
        if (latest == null || rounds == 0) {
            return Verdict.AWAIT_NEXT_ROUND;
        }
        Verdict verdict = decideUnchanged(seen, samples.get(since), latest);
        if (verdict != Verdict.CLEARED && verdict != Verdict.DRIFT) {
            return verdict;
        }
        int decisive = decisiveRound(seen, history, samples);
        if (decisive > since && (decisive >= samples.size() || !isApplied(samples.get(decisive), latest))) {
            return decisive < samples.size() ? Verdict.AWAIT_APPLY : Verdict.AWAIT_NEXT_ROUND;
        }
        boolean side1Idle = samples.get(since).lsns().written() == latest.lsns().written();
        int minRounds = seen.differs() ? MIN_ROUNDS_WITHOUT_VERSIONS : MIN_ROUNDS_TO_COUNT;
        boolean readEnough = hasRowVersions || mode == ReplicationMode.BY_TIME || rounds >= (side1Idle ? 2 : minRounds);
        return readEnough ? verdict : Verdict.AWAIT_NEXT_ROUND;
    }

    /** The verdict on rows that were read before {@code since}, provided that a read after {@code now} finds them unchanged. */
    public Verdict decideUnchanged(KeyObservation seen, TimedLsnSample since, TimedLsnSample now) {
        if (!Collections.disjoint(transactionsToAwait(seen, since), now.lsns().writers())) {
            return Verdict.AWAIT_TRANSACTIONS;
        }
        if (seen.differs()) {
            return isApplied(since, now) ? Verdict.DRIFT : Verdict.AWAIT_APPLY;
        }
        return allowsCounting(since, now) ? Verdict.CLEARED : Verdict.AWAIT_APPLY;
    }

    /**
     * A row that is updated all the time is never equal at one moment, but side 2 passes through the states that side 1
     * had. Without a unique key, so does a side 2 that is one copy off, when a copy comes or goes. So there it must be a
     * single row, which both sides have been seen to change more than once.
     */
    private boolean sidesHaveMet(KeyHistory history) {
        Pair<List<Long>> states = history.states();
        return (uniqueKey || states.both(seen -> seen.size() > 2))
                && !Collections.disjoint(states.side1(), states.side2());
    }

    /**
     * Whether equal rows are not yet proof. Without a unique key:
     *
     * <ol>
     *   <li>We read side 2, which has one copy too many.
     *   <li>Side 1 inserts a twin.
     *   <li>We read side 1, and count as many copies.
     * </ol>
     *
     * A twin that comes and goes between two reads of side 1 hides a lost copy in the same way. So equal counts need
     * the same proof as drift: both sides unchanged since an LSN that side 2 has applied.
     */
    public boolean needsCounting(KeyObservation seen) {
        return mode != ReplicationMode.NONE && !uniqueKey && !seen.differs() && !seen.isAbsent(Side.ONE);
    }

    /**
     * Whether copies that side 1 showed before {@code since} can be held against those that side 2 shows after
     * {@code now}. With a synchronous standby, it is not enough that side 2 has caught up:
     *
     * <ol>
     *   <li>Side 2 has lost one copy of a row.
     *   <li>T inserts a twin on side 1, writes its commit record, and waits for the standby.
     *   <li>Side 2 applies the insert. Side 1 does not show it yet, so both sides count the same.
     * </ol>
     */
    public boolean allowsCounting(TimedLsnSample since, TimedLsnSample now) {
        Duration waited = now.taken().since(since.taken());
        return Collections.disjoint(unseenCommits(since), now.lsns().writers())
                && (hasLsns()
                        ? isApplied(since, now)
                        : waited.compareTo(MAX_WAIT_TO_COUNT) >= 0 || waited.compareTo(settleTime.dividedBy(4)) >= 0);
    }

    private List<String> unseenCommits(TimedLsnSample sample) {
        return synchronousStandby ? sample.lsns().committing() : List.of();
    }

    /**
     * The round whose sample side 2 must have applied; it may be yet to come. With a synchronous standby, side 1 can miss
     * a row twice:
     *
     * <ol>
     *   <li>T inserts row 7 and waits for the standby. We see the row on side 2 only.
     *   <li>T ends, and side 2 has applied the sampled LSN.
     *   <li>Side 1 deletes the row. Before side 2 applies that, we see the same again.
     * </ol>
     *
     * So there it is the first round that began after such transactions had ended.
     */
    public int decisiveRound(KeyObservation seen, KeyHistory history, List<TimedLsnSample> samples) {
        int round = history.unchangedSince();
        if (!synchronousStandby
                || !hasLsns()
                || round == samples.size()
                || (seen.differs() && !seen.has(Difference.Kind.EXTRA))) {
            return round;
        }
        List<String> awaited = transactionsToAwait(seen, samples.get(round));
        while (round < samples.size()
                && !Collections.disjoint(awaited, samples.get(round).lsns().writers())) {
            round++;
        }
        return round + 1;
    }

    /**
     * The transactions that must end before an observation is believed. Side 2 can show a commit before side 1 does:
     *
     * <ol>
     *   <li>T deletes row 7 on side 1, writes its commit record, and waits for a synchronous standby.
     *   <li>Side 2 applies the delete.
     *   <li>We see row 7 on side 1, with T as its {@code xmax}, and not on side 2: "missing", wrongly.
     * </ol>
     *
     * An update looks "changed" in the same way. An insert looks "extra", and leaves no {@code xmax} to tell of it.
     */
    public List<String> transactionsToAwait(KeyObservation seen, TimedLsnSample since) {
        if (!seen.differs()) {
            return unseenCommits(since);
        }
        if (seen.hasXmax(Side.ONE) && seen.has(Difference.Kind.MISSING)) {
            return since.lsns().writers();
        }
        return seen.hasXmax(Side.ONE) || seen.has(Difference.Kind.EXTRA)
                ? since.lsns().committing()
                : List.of();
    }

    /** Whether a side's rows have changed between two observations. */
    public boolean hasChanged(Side side, KeyObservation earlier, KeyObservation later) {
        boolean withXmax = watchesXmax(side, earlier);
        return earlier.versions(side, withXmax) != later.versions(side, withXmax);
    }

    /**
     * A lock also sets {@code xmax}, so a new one counts as a change only where the other side may lack a row:
     *
     * <ol>
     *   <li>Row 7 is in flight, so we see it on side 1 only.
     *   <li>Side 2 applies the insert, and then a delete whose commit is not yet visible on side 1.
     *   <li>We see the same again, except for the row's {@code xmax}.
     * </ol>
     */
    boolean watchesXmax(Side side, KeyObservation seen) {
        return seen.has(Difference.Kind.MISSING)
                || (synchronousStandby && needsCounting(seen))
                || (twoWay && side == Side.TWO && seen.has(Difference.Kind.EXTRA));
    }

    /** Whether side 2 has had all that side 1 had written at {@code since}. Settling by time assumes so after --settle. */
    public boolean isApplied(TimedLsnSample since, TimedLsnSample now) {
        return now.lsns().hasDelivered(since.lsns())
                && (mode != ReplicationMode.BY_TIME
                        || now.taken().since(since.taken()).compareTo(settleTime) >= 0);
    }

    public boolean hasLsns() {
        return mode == ReplicationMode.SUBSCRIPTION || mode == ReplicationMode.STANDBY;
    }
}
