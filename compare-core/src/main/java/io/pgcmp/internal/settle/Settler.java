package io.pgcmp.internal.settle;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.DifferenceUse;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.SettleLoop.SuspectArrivals;
import io.pgcmp.internal.settle.cause.CauseFinder;
import io.pgcmp.internal.settle.cause.SkippedTransactions;
import io.pgcmp.internal.settle.chain.UpdateChainFollower;
import io.pgcmp.internal.settle.chain.UpdateChainFollower.Ending;
import io.pgcmp.internal.settle.chain.UpdateChainFollower.FollowResult;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settles the candidates of one slice, and is used once. {@link SettleLoop} decides their keys, but that is not enough:
 *
 * <ol>
 *   <li>The scan finds row 7 missing on side 2, which has lost it.
 *   <li>Side 1 changes the row's key to 8. Side 2 skips an update of a row that it lacks.
 *   <li>Key 7 is now absent on both sides and is cleared. Key 8 was never a candidate.
 * </ol>
 *
 * So {@link UpdateChainFollower} then accounts for every row that was written since the scan.
 */
public final class Settler {
    static final String KEPT_CHANGING = "they kept changing";

    private static final String MOVED =
            "a row that side 2 lacked has since been deleted or given another key on side 1";

    /**
     * The confirmed and the unsettled differences, and why rows are unsettled or the check is weaker than usual.
     *
     * @param scanAgain whether rows are unsettled only because they could not be followed, so that another scan may help
     * @param skips what may explain the missing rows of other slices, and let them explain its own
     */
    public record SettleOutcome(
            DifferenceSpool differences,
            List<Note> notes,
            boolean scanAgain,
            SkippedTransactions.@Nullable SliceSkips skips) {
        public SettleOutcome(DifferenceSpool differences, List<Note> notes) {
            this(differences, notes, false, null);
        }
    }

    private final RunContext context;
    private final TablePlan plan;
    private final SessionSource source;
    private final Duration settleTime;
    private final DifferenceSpool settled;
    private final Set<Note> notes = new LinkedHashSet<>();

    public Settler(RunContext context, TablePlan plan, SessionSource source) {
        this.context = context;
        this.plan = plan;
        this.source = source;
        settleTime = InFlightRule.of(plan).settleTime();
        settled = new DifferenceSpool(context.tempFile());
    }

    /**
     * Settles candidates whose scan is long past.
     *
     * @param stalls the LSNs at which this run has already waited for side 2 in vain
     */
    public SettleOutcome settle(Iterable<Difference> candidates, Set<Long> stalls) {
        addUnsettled(settleKeys(candidates, SuspectArrivals.NONE, stalls), MOVED + "; compare the table again");
        return outcome(false);
    }

    /** Settles just these keys, for a caller that learns in another way to which keys rows have moved. */
    public SettleOutcome settleKeysOnly(Iterable<Difference> candidates) {
        settleKeys(candidates, SuspectArrivals.NONE, new HashSet<>());
        return outcome(false);
    }

    /**
     * Settles the candidates of a scan that has just ended. A table in several slices is followed after the last.
     *
     * @param untouched the places of those that {@link UntouchedRows} has confirmed
     * @param scansAgain whether the caller takes equal rows that could not be counted for no proof, and scans again
     */
    public SettleOutcome settle(
            DifferenceSpool candidates, BitSet untouched, ScanSnapshot scan, boolean scansAgain, Set<Long> stalls) {
        SuspectArrivals suspects =
                scan.order() == ScanSnapshot.Order.SIDE_1_FIRST ? SuspectArrivals.ALL : SuspectArrivals.CHANGED;
        DifferenceSpool open = untouched.isEmpty() ? candidates : confirm(candidates, untouched);
        List<Difference> possiblyMoved = open.isEmpty() ? List.of() : settleKeys(open, suspects, stalls);
        Difference uncountedRow = scan.uncountedRow();
        if (uncountedRow != null && settled.isEmpty() && !(scansAgain && awaitSettleTime())) {
            addUnsettled(
                    List.of(uncountedRow),
                    "without a unique key, equal rows can be counted only once side 2 is known to have caught up and side 1's commits are visible",
                    source.with(plan.progress()::read).troubles());
        }
        if (settled.counts().unsettled() > 0 || !plan.isLogicalReplica()) {
            return outcome(false);
        }
        if (!scan.followable()) {
            addUnsettled(
                    possiblyMoved,
                    MOVED + "; telling which takes a table, SELECT on the whole table and on each partition,"
                            + " and on a standby hot_standby_feedback");
            return outcome(!possiblyMoved.isEmpty());
        }
        boolean noneCleared = settled.counts().equals(candidates.counts());
        return scan.slice().pieces() == 1 && (scan.overlapped() || !noneCleared)
                ? follow(scan.snapshots(), List.of(), !possiblyMoved.isEmpty(), stalls)
                : outcome(false);
    }

    /** Confirms the candidates at these places, and returns the others. */
    private DifferenceSpool confirm(DifferenceSpool candidates, BitSet places) {
        DifferenceSpool others = new DifferenceSpool(context.tempFile());
        int place = 0;
        for (Difference candidate : candidates) {
            (places.get(place++) ? settled : others).add(candidate);
        }
        return others;
    }

    /** By time, a twin that was in flight during the scan has all of --settle to arrive. Returns whether it must have. */
    private boolean awaitSettleTime() {
        if (plan.mode() != ReplicationMode.BY_TIME) {
            return false;
        }
        ReplicationProgress progress = plan.progress();
        LsnSample first = source.with(progress::read);
        source.sleep(settleTime);
        return source.with(progress::read).hasDelivered(first);
    }

    /** Accounts for every row that was written since the snapshots, except under keys that are known to differ. */
    public SettleOutcome follow(Pair<String> snapshots, Iterable<Difference> known, Set<Long> stalls) {
        return follow(snapshots, known, true, stalls);
    }

    private SettleOutcome follow(
            Pair<String> snapshots, Iterable<Difference> known, boolean possiblyMoved, Set<Long> stalls) {
        for (Side side : ScanSnapshot.publishers(plan)) {
            Function<SessionPair, FollowResult> follower =
                    sessions -> new UpdateChainFollower(context, plan, sessions, side, stalls)
                            .follow(snapshots.get(side), List.of(known, settled), possiblyMoved);
            follow(follower, side, stalls);
        }
        return outcome(false);
    }

    /** Rows that the follower did not find on the other side become candidates. If they move on, it starts again. */
    private void follow(Function<SessionPair, FollowResult> follower, Side side, Set<Long> stalls) {
        FollowResult result = source.with(follower);
        Deadline deadline = Deadline.after(settleTime);
        while (result.ending() != Ending.OUT_OF_TIME && !result.notFound().isEmpty()) {
            List<Difference> possiblyMoved = settleKeys(result.notFound(), SuspectArrivals.ALL, stalls);
            if ((possiblyMoved.isEmpty() && result.ending() == Ending.COMPLETE)
                    || settled.counts().unsettled() > 0) {
                return;
            }
            if (deadline.hasPassed()) {
                addUnsettled(possiblyMoved, KEPT_CHANGING);
                return;
            }
            result = source.with(follower);
        }
        String cause = "the other side was never seen with any version of a row that " + side + " wrote";
        addUnsettled(result.notFound(), cause, result.troubles());
    }

    /** Returns some of the cleared candidates whose row may still be lost, under another key. */
    private List<Difference> settleKeys(Iterable<Difference> candidates, SuspectArrivals suspects, Set<Long> stalls) {
        SettleLoop loop = new SettleLoop(context, plan, source, suspects, settled);
        List<Difference> possiblyMoved = loop.run(candidates, stalls);
        if (plan.mode() == ReplicationMode.BY_TIME) {
            notes.add(
                    Note.Code.SETTLED_BY_TIME.note(
                            "side 2's applied LSN cannot be read, so differences were re-checked by time, which is the weaker check"));
        }
        if (!loop.causes().isEmpty()) {
            noteUnsettled(loop.causes());
        }
        return plan.isLogicalReplica() ? possiblyMoved : List.of();
    }

    private void addUnsettled(List<Difference> rows, String cause) {
        addUnsettled(rows, cause, List.of());
    }

    private void addUnsettled(List<Difference> rows, String cause, List<String> troubles) {
        rows.forEach(row -> settled.add(row.unsettled()));
        if (!rows.isEmpty()) {
            noteUnsettled(Stream.concat(Stream.of(cause), troubles.stream()).toList());
        }
    }

    private void noteUnsettled(List<String> causes) {
        notes.add(Note.Code.UNSETTLED.note(
                "some rows did not settle within " + Units.time(settleTime) + ": " + String.join("; ", causes)));
    }

    private SettleOutcome outcome(boolean scanAgain) {
        return explained(new SettleOutcome(settled, List.copyOf(notes), scanAgain, null));
    }

    /** Adds the causes to differences that have the IDs of their transactions. A repair that reports nothing needs none. */
    public SettleOutcome explained(SettleOutcome outcome) {
        if (outcome.differences.counts().confirmed() == 0 || context.settings().use() == DifferenceUse.REPAIR_ONLY) {
            return outcome;
        }
        return source.with(sessions -> {
            CauseFinder finder = new CauseFinder(plan, sessions);
            DifferenceSpool explained = finder.explain(outcome.differences, context.tempFile());
            List<Note> all = new ArrayList<>(outcome.notes);
            all.addAll(finder.notes());
            return new SettleOutcome(explained, all, outcome.scanAgain, finder.skips());
        });
    }
}
