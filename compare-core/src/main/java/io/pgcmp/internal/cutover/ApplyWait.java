package io.pgcmp.internal.cutover;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Waits for side 2 to apply side 1's WAL, through every subscription that feeds a planned table. */
final class ApplyWait {
    private static final int MAX_PAUSE_MILLIS = 50;

    /** Every commit of so long ago has been flushed. */
    private static final Duration LONG_AGO = Duration.ofHours(1);

    /**
     * @param lsn side 1's, which was waited for
     * @param behind by how many bytes side 2 was behind side 1 at the end; negative if that is not known
     * @param stopped whether at some time a worker was not reading from its slot
     */
    record Waited(boolean applied, long lsn, long behind, boolean stopped, String troubles) {}

    private final ComparisonRun comparison;
    private final SessionSettings settings;
    private final List<ReplicationProgress> subscriptions;
    private long end = Long.MAX_VALUE;
    private Stopwatch sinceEnd = Stopwatch.start();

    ApplyWait(ComparisonRun comparison, SessionSettings settings) {
        this.comparison = comparison;
        this.settings = settings;
        Map<List<Long>, TablePlan> bySubscriptions = new LinkedHashMap<>();
        for (TablePlan plan : comparison.comparisonPlan().plans()) {
            List<Long> ids = plan.replication().subscriptions().stream()
                    .map(Subscription::id)
                    .toList();
            if (plan.mode() == ReplicationMode.SUBSCRIPTION && !ids.isEmpty()) {
                bySubscriptions.putIfAbsent(ids, plan);
            }
        }
        subscriptions =
                bySubscriptions.values().stream().map(TablePlan::progress).toList();
    }

    /** Whether there is a table by which the wait can go. */
    boolean isPossible() {
        return !subscriptions.isEmpty();
    }

    /** No later wait goes beyond this LSN, which was read just now. Reading prunes pages, so even this run moves side 1's. */
    void endAt(long lsn) {
        end = lsn;
        sinceEnd = Stopwatch.start();
    }

    /** Waits for what side 1 has flushed by now, which is all that it can send. */
    Waited forFlushed(Deadline deadline) {
        return await(deadline, LONG_AGO, troubles -> {});
    }

    /** Waits for every commit that side 1 had made by {@link #endAt}. */
    Waited forCommitted(Deadline deadline, Consumer<String> onTroubles) {
        return await(deadline, Duration.ZERO, onTroubles);
    }

    private Waited await(Deadline deadline, Duration ago, Consumer<String> onTroubles) {
        return comparison.retry().with("the subscription", sessions -> {
            Session side1 = sessions.side1();
            long written = side1.once(settings, "SELECT " + ReplicationProgress.WRITTEN + " AS written")
                    .get(0)
                    .number("written");
            long target = Math.min(end, written);
            boolean stopped = false;
            for (int millis = 1; ; millis = Math.min(millis + 1, MAX_PAUSE_MILLIS)) {
                side1.begin(settings, "");
                target = Math.min(target, ReplicationProgress.endOfCommits(side1, ago.plus(sinceEnd.elapsed())));
                side1.commit();
                LsnSample slowest = subscriptions.stream()
                        .map(progress -> progress.read(sessions))
                        .min(Comparator.comparingLong(LsnSample::applied))
                        .orElseThrow();
                stopped |= slowest.applied() < 0;
                String troubles = String.join("; ", slowest.troubles());
                if (slowest.applied() >= target || deadline.hasPassed()) {
                    long behind = slowest.applied() < 0 ? -1 : Math.max(0, slowest.written() - slowest.applied());
                    return new Waited(slowest.applied() >= target, target, behind, stopped, troubles);
                }
                onTroubles.accept(troubles);
                comparison.context().sessionPool().sleep(Duration.ofMillis(millis));
            }
        });
    }
}
