package io.pgcmp.settle;

import io.pgcmp.compare.Workplace;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Options;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.replication.ReplicationMode;
import io.pgcmp.spool.Differences;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Settles the candidates of one slice, once. {@mode Rounds} decides their keys. But side 2 skips an update of a row
 * that it lacks, so if side 1 gives that row another key, or any other value where there is no key, the old key agrees
 * and the new one was never a candidate. Where that may have happened, {@mode Trails} looks for the row.
 */
public final class Settler {
    private static final String MOVED =
            "a row that side 2 lacked has since been deleted or given another key on side 1";

    /**
     * What is left, and why rows are unsettled or the check is weaker than usual.
     *
     * @param scanAgain whether rows are unsettled only because they could not be followed, which another scan may mend
     */
    public record Outcome(Differences differences, List<String> notes, boolean scanAgain) {
        public Outcome(Differences differences, List<String> notes) {
            this(differences, notes, false);
        }
    }

    private final Workplace workplace;
    private final TablePlan plan;
    private final Sessions sessions;
    private final Differences settled;
    private final List<String> notes = new ArrayList<>();

    public Settler(Workplace workplace, TablePlan plan, Sessions sessions) {
        this.workplace = workplace;
        this.plan = plan;
        this.sessions = sessions;
        settled = new Differences(workplace.scratch());
    }

    /**
     * Settles candidates whose scan is long past. The run shares {@code stalls}: positions at which side 2 has been
     * waited for in vain.
     */
    public Outcome settle(Iterable<Difference> candidates, Set<Long> stalls) {
        leave(decide(candidates, false, settled, stalls), MOVED + "; compare the table again");
        return new Outcome(settled, notes);
    }

    /** Settles the candidates of a scan that has just ended. */
    public Outcome settle(Iterable<Difference> candidates, Origin origin, Set<Long> stalls) {
        boolean followable = origin.snapshot() != null;
        // A side 2 that was level and has the row now got it from a later write, so it may be another row.
        List<Difference> doubtful = decide(candidates, followable || origin.level(), settled, stalls);
        if (settled.counts().unsettled() > 0) {
            return new Outcome(settled, notes);
        }
        if (!followable) {
            leave(
                    doubtful,
                    MOVED + "; telling which takes a table, SELECT on the whole table and on each partition,"
                            + " and on a standby hot_standby_feedback");
            return new Outcome(settled, notes, !doubtful.isEmpty());
        }
        if (!doubtful.isEmpty() || (Origin.rowsDodge(origin.slice()) && plan.mode() != ReplicationMode.STANDBY)) {
            follow(origin, stalls);
        }
        return new Outcome(settled, notes);
    }

    private void follow(Origin origin, Set<Long> stalls) {
        Trails trails = new Trails(workplace, plan, sessions);
        Trails.Pass pass = trails.follow(origin, settled);
        long deadline = System.nanoTime() + plan.options().get(Options.SETTLE).toNanos();
        while (pass.end() != Trails.End.OUT_OF_TIME && !pass.unseen().isEmpty()) {
            List<Difference> doubtful = decideUnseen(pass.unseen(), origin, stalls);
            if ((doubtful.isEmpty() && pass.end() == Trails.End.COMPLETE)
                    || settled.counts().unsettled() > 0) {
                return;
            }
            if (System.nanoTime() - deadline >= 0) {
                leave(doubtful, "they kept changing");
                return;
            }
            pass = trails.follow(origin, settled);
        }
        List<String> causes =
                new ArrayList<>(List.of("side 2 was never seen with any version of a row that side 1 wrote"));
        causes.addAll(pass.troubles());
        leave(pass.unseen(), String.join("; ", causes));
    }

    private List<Difference> decideUnseen(List<Difference> unseen, Origin origin, Set<Long> stalls) {
        if (origin.slice().pieces() == 1) {
            return decide(unseen, true, settled, stalls);
        }
        Differences found = new Differences(workplace.scratch());
        List<Difference> doubtful = decide(unseen, true, found, stalls);
        // If they counted as drift, that other slice could count them again.
        leave(found, "a row that differs was written on side 1 meanwhile, and may belong to another slice or shard");
        return doubtful;
    }

    /** Returns some of the cleared candidates whose row on side 1 may live on, lost, under another key. */
    private List<Difference> decide(Iterable<Difference> candidates, boolean wary, Differences out, Set<Long> stalls) {
        Rounds.Result result = new Rounds(workplace, plan, sessions, wary, out).decide(candidates, stalls);
        result.notes().forEach(this::note);
        // Replaying WAL skips nothing.
        return plan.mode() == ReplicationMode.STANDBY ? List.of() : result.doubtful();
    }

    private void leave(Iterable<Difference> rows, String cause) {
        for (Difference row : rows) {
            settled.add(row.unsettled());
            note(Rounds.unsettled(plan, cause));
        }
    }

    private void note(String note) {
        if (!notes.contains(note)) {
            notes.add(note);
        }
    }
}
