package io.pgcmp.internal.repair;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.replication.TableSubscription;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Frees a subscription that is stuck on a duplicate key, by deleting the rows of side 2 that the user names. No
 * comparison could find them: the row in the way may be equal to side 1's, or share just another unique value with it.
 */
final class Unblocking {
    private static final Duration RECHECK = Duration.ofMillis(50);

    /** A failing worker runs for a moment now and then, but does not catch up. One that merely lags never stops. */
    private static final Duration TIME_TO_PROVE_HEALTH = Duration.ofSeconds(2);

    private final ComparisonRun comparison;
    private final List<TablePlan> plans;
    private final ReplicationProgress progress;

    /** Refuses unless replication of the table is stuck. */
    Unblocking(ComparisonRun comparison) {
        this.comparison = comparison;
        plans = comparison.comparisonPlan().plans();
        for (TablePlan plan : plans) {
            RepairGuard.requireKnownSource(plan);
            if (plan.mode() != ReplicationMode.SUBSCRIPTION) {
                throw new PgcmpException("no subscription to side 1 feeds table \"" + plan.name() + "\"");
            }
        }
        if (plans.isEmpty()) {
            throw new PgcmpException("--unblock found no table that both sides have");
        }
        progress = plans.get(0).progress();
        if (awaitCaughtUp(TIME_TO_PROVE_HEALTH).isEmpty() || !progress.hasSeenWorkerStopped()) {
            throw new PgcmpException("no subscription is stuck on the table").hint("Repair without --unblock.");
        }
    }

    /** The table as if side 1 had no rows and nothing fed side 2. Repairing that deletes what passes the filter. */
    List<TablePlan> deletions() {
        return plans.stream().map(TablePlan::withSide1Empty).toList();
    }

    /** Waits for side 2 to apply what side 1 has written. If it does not, returns why. */
    Optional<String> awaitCaughtUp(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        boolean enabled = plans.get(0).replication().downstream().stream().allMatch(TableSubscription::enabled);
        Supplier<LsnSample> sample = () -> comparison.retry().with("the subscription", progress::read);
        LsnSample first = sample.get();
        for (LsnSample now = first; !now.hasDelivered(first); now = sample.get()) {
            if (!enabled || deadline.hasPassed()) {
                return Optional.of(String.join("; ", now.troubles()));
            }
            comparison.context().sessionPool().sleep(RECHECK);
        }
        return Optional.empty();
    }
}
