package io.pgcmp.internal.settle;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.chain.UpdateChainFollower;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Settles the candidates of one slice, once. {@link SettleLoop} decides their keys. But side 2 skips an update of a row
 * that it lacks, so if side 1 gives that row another key, or any other value where there is no key, the old key agrees
 * and the new one was never a candidate. So {@link UpdateChainFollower} accounts for the rows written since the scan.
 */
public final class Settler {
    private static final String MOVED =
            "a row that side 2 lacked has since been deleted or given another key on side 1";

    /**
     * What is left, and why rows are unsettled or the check is weaker than usual.
     *
     * @param scanAgain whether rows are unsettled only because they could not be followed, which another scan may repair
     */
    public record SettleOutcome(DifferenceSpool differences, List<Note> notes, boolean scanAgain) {
        public SettleOutcome(DifferenceSpool differences, List<Note> notes) {
            this(differences, notes, false);
        }
    }

    private final RunContext context;
    private final TablePlan plan;
    private final SessionSource source;
    private final DifferenceSpool settled;
    private final List<Note> notes = new ArrayList<>();

    /** Keeps the sessions while it waits. */
    public Settler(RunContext context, TablePlan plan, SessionPair sessions) {
        this(context, plan, new SessionSource() {
            @Override
            public <T> T with(Function<SessionPair, T> step) {
                return step.apply(sessions);
            }

            @Override
            public long rest(Duration time) {
                context.sessionPool().sleep(time);
                return 0;
            }
        });
    }

    public Settler(RunContext context, TablePlan plan, SessionSource source) {
        this.context = context;
        this.plan = plan;
        this.source = source;
        settled = new DifferenceSpool(context.tempFile());
    }

    /**
     * Settles candidates whose scan is long past. The run shares {@code stalls}: positions at which side 2 has been
     * waited for in vain.
     */
    public SettleOutcome settle(Iterable<Difference> candidates, Set<Long> stalls) {
        leave(decide(candidates, false, stalls), MOVED + "; compare the table again");
        return new SettleOutcome(settled, notes);
    }

    /** Settles the candidates of a scan that has just ended. A table in several slices is followed after the last. */
    public SettleOutcome settle(DifferenceSpool candidates, ScanSnapshot scan, Set<Long> stalls) {
        // A side 2 that was level and has the row now got it from a later write, so it may be another row.
        List<Difference> doubtful = candidates.isEmpty() ? List.of() : decide(candidates, scan.caughtUp(), stalls);
        if (settled.counts().unsettled() > 0 || !ScanSnapshot.isLogical(plan)) {
            return new SettleOutcome(settled, notes);
        }
        if (!scan.followable()) {
            leave(
                    doubtful,
                    MOVED + "; telling which takes a table, SELECT on the whole table and on each partition,"
                            + " and on a standby hot_standby_feedback");
            return new SettleOutcome(settled, notes, !doubtful.isEmpty());
        }
        boolean noneCleared = settled.counts().equals(candidates.counts());
        return scan.slice().pieces() == 1 && (scan.overlapped() || !noneCleared)
                ? follow(scan.snapshots(), List.of(), stalls)
                : new SettleOutcome(settled, notes);
    }

    /** Accounts for every row that was written since the snapshots, except under keys that are known to differ. */
    public SettleOutcome follow(Pair<String> snapshots, Iterable<Difference> known, Set<Long> stalls) {
        for (Side side : ScanSnapshot.writers(plan)) {
            follow(
                    () -> source.with(sessions -> new UpdateChainFollower(context, plan, sessions, side, stalls)
                            .follow(snapshots.get(side), List.of(known, settled))),
                    side,
                    stalls);
        }
        return new SettleOutcome(settled, notes);
    }

    private void follow(Supplier<UpdateChainFollower.Pass> chains, Side side, Set<Long> stalls) {
        UpdateChainFollower.Pass pass = chains.get();
        Deadline deadline = Deadline.after(TimedLsnSample.settleTime(plan));
        while (pass.end() != UpdateChainFollower.End.OUT_OF_TIME
                && !pass.unseen().isEmpty()) {
            List<Difference> doubtful = decide(pass.unseen(), true, stalls);
            if ((doubtful.isEmpty() && pass.end() == UpdateChainFollower.End.COMPLETE)
                    || settled.counts().unsettled() > 0) {
                return;
            }
            if (deadline.hasPassed()) {
                leave(doubtful, "they kept changing");
                return;
            }
            pass = chains.get();
        }
        List<String> causes = new ArrayList<>(
                List.of("the other side was never seen with any version of a row that " + side + " wrote"));
        causes.addAll(pass.troubles());
        leave(pass.unseen(), String.join("; ", causes));
    }

    /** Returns some of the cleared candidates whose row may live on, lost, under another key. */
    private List<Difference> decide(Iterable<Difference> candidates, boolean wary, Set<Long> stalls) {
        SettleLoop.Result result = new SettleLoop(context, plan, source, wary, settled).decide(candidates, stalls);
        result.notes().forEach(this::note);
        return ScanSnapshot.isLogical(plan) ? result.doubtful() : List.of();
    }

    private void leave(Iterable<Difference> rows, String cause) {
        for (Difference row : rows) {
            settled.add(row.unsettled());
            note(TimedLsnSample.unsettled(plan, cause));
        }
    }

    private void note(Note note) {
        if (!notes.contains(note)) {
            notes.add(note);
        }
    }
}
