package io.pgcmp.internal.settle.cause;

import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.CommitLog;
import io.pgcmp.internal.replication.SubscriptionHistory;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.replication.TableSubscription;
import io.pgcmp.model.Cause;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides the cause of a difference in a table that side 1 feeds, from the transactions that wrote its rows. Where two
 * histories would leave the same traces, it gives none. An insert that was skipped and a delete on side 2 both leave
 * nothing there. A delete that was skipped leaves the same extra row as a publisher that never had it, having been
 * promoted or built anew.
 */
final class CauseRule {
    private final Pair<TableHistory> tables;
    private final SubscriptionHistory subscriptions;
    private final @Nullable Instant subscribedAt;
    private final @Nullable Instant createdAt;
    private final @Nullable Instant recentSince;
    private final Duration clockAhead;

    /** Whether a row that came through a subscription must have stood under the same key on side 1. */
    private final boolean keepsKeys;

    /** Whether applying a transaction changes every row on side 2 whose key it wrote on side 1. */
    private final boolean appliesEveryChange;

    private final boolean onlyFeed;

    /**
     * Prepares to judge the rows of one table.
     *
     * @param tables with side 1's read first, so that its clock is at least as far ahead as it seems
     * @param subscribedAt when {@link SubscriptionHistory#subscribed} committed
     * @param createdAt when side 1's {@link TableHistory#created} committed
     * @param recentSince {@link CommitLog#recentSince} of side 1, where its IDs have wrapped around
     */
    CauseRule(
            TablePlan plan,
            Pair<TableHistory> tables,
            SubscriptionHistory subscriptions,
            @Nullable Instant subscribedAt,
            @Nullable Instant createdAt,
            @Nullable Instant recentSince) {
        this.createdAt = createdAt;
        this.recentSince = recentSince;
        this.tables = tables;
        this.subscriptions = subscriptions;
        this.subscribedAt = subscribedAt;
        Duration ahead = Duration.between(tables.side2().clock(), tables.side1().clock());
        clockAhead = ahead.isNegative() ? Duration.ZERO : ahead;
        List<TableSubscription> sources = sources(plan);
        onlyFeed = plan.replication().downstream().size() == 1;
        keepsKeys = plan.unique()
                && !plan.keyComputedOtherwise()
                && plan.key().stream().noneMatch(ColumnPlan::converted)
                && !subscriptions.replicaTriggers()
                && sources.stream().allMatch(each -> each.route() == TableSubscription.ArrivalRoute.DIRECT);
        // pglogical may resolve a conflict by keeping side 2's row, and apply the rest of the transaction.
        appliesEveryChange = keepsKeys
                && onlyFeed
                && plan.tables()
                        .both(table -> table.uniqueKeys().stream()
                                .filter(key -> key.identity())
                                .map(key -> key.columns())
                                .toList()
                                .equals(List.of(plan.layout().key())))
                && sources.stream()
                        .allMatch(each -> each.subscription().isNative()
                                && each.complete()
                                && each.gaps().isEmpty()
                                && TableReplication.leftOut(each.entries()).isEmpty());
    }

    /**
     * The subscriptions that bring side 1's changes to the table. None where rows also flow the other way, since side 2
     * is then meant to write, or while a first copy is outstanding.
     */
    static List<TableSubscription> sources(TablePlan plan) {
        List<TableSubscription> tied = plan.replication().directSubscriptions().stream()
                .filter(each -> each.tied() && !each.written().isEmpty())
                .toList();
        return plan.replication().twoWay() || tied.stream().anyMatch(TableSubscription::awaitsCopy) ? List.of() : tied;
    }

    /** Whether side 1 publishes the table, and nothing on side 2 takes it, as before REFRESH PUBLICATION. */
    static boolean isNeverApplied(TablePlan plan) {
        List<TableSubscription> all = plan.replication().downstream();
        return !plan.replication().twoWay()
                && all.stream().allMatch(each -> each.written().isEmpty())
                && all.stream()
                        .anyMatch(each -> each.tied() && !each.unsubscribed().isEmpty());
    }

    @Nullable
    Cause decide(Difference.Kind kind, @Nullable Transaction writer1, @Nullable Transaction writer2) {
        if (writer2 == null || (kind == Difference.Kind.CHANGED && writer1 == null)) {
            return null;
        }
        if (isLocalWrite(writer2)) {
            // If side 1 wrote later, both went wrong, or side 2's row was put there by a load or a repair.
            return writer1 != null && isLater(writer1.committed(), writer2.committed()) ? null : Cause.WRITTEN_ON_SIDE2;
        }
        if (writer1 == null) {
            return null;
        }
        boolean behind = isApplied(writer2)
                || (isFirstCopy(writer2) && !subscriptions.replicaTriggers() && !wasAlteredSince(writer2))
                || (wasLoadedBefore(writer2) && isLater(writer1.committed(), subscribedAt));
        return behind && changedAfter(writer1, writer2) ? Cause.NOT_APPLIED : null;
    }

    /**
     * Whether a changed row shows that all of side 1's transaction was left out, which explains its missing rows too.
     *
     * <ol>
     *   <li>Side 2 has a row under some key.
     *   <li>A transaction on side 1 writes that key, and inserts other rows.
     *   <li>Side 2's row is still the one from step 1. A transaction is applied whole or not at all.
     * </ol>
     */
    boolean provesSkipped(Transaction writer1, Transaction writer2, @Nullable Cause cause) {
        return appliesEveryChange
                && (cause == Cause.NOT_APPLIED || (isLocalWrite(writer2) && changedAfter(writer1, writer2)));
    }

    /**
     * Whether side 1's row must be from the last transaction with its ID. It is no older than the change to its key that
     * side 2 has applied, and that one has the time of side 1's own clock.
     */
    boolean provesRecent(Transaction writer2) {
        Instant committed = writer2.committed();
        return keepsKeys
                && isApplied(writer2)
                && recentSince != null
                && committed != null
                && committed.isAfter(recentSince);
    }

    private boolean isLocalWrite(Transaction writer2) {
        return Boolean.TRUE.equals(writer2.local())
                && writer2.id() > subscriptions.subscribed()
                && !tables.side2().mayHaveRewritten(writer2.id());
    }

    private boolean isApplied(Transaction writer2) {
        return writer2.origin() != null && subscriptions.origins().contains(writer2.origin());
    }

    /** A first copy has an origin of its own, which is dropped when the copy is complete. */
    private boolean isFirstCopy(Transaction writer2) {
        return onlyFeed
                && Boolean.FALSE.equals(writer2.local())
                && writer2.origin() == null
                && writer2.id() > subscriptions.created()
                && writer2.id() <= subscriptions.subscribed();
    }

    /** As by pg_restore, for a subscription with {@code copy_data = false}. */
    private boolean wasLoadedBefore(Transaction writer2) {
        return !Boolean.FALSE.equals(writer2.local()) && writer2.id() <= subscriptions.subscribed();
    }

    private boolean wasAlteredSince(Transaction writer2) {
        return tables.side2().columnsChangedSince(writer2.id());
    }

    /** An applied row has the very time of side 1's commit, so one that a trigger has altered does not count. */
    private boolean changedAfter(Transaction writer1, Transaction writer2) {
        return isLater(writer1.committed(), writer2.committed())
                && !tables.side1().mayHaveRewritten(writer1.id())
                && !isOlderThanSide1(writer2);
    }

    /** A publisher that was built anew wrote all its rows later than side 2, even those that it has an older version of. */
    private boolean isOlderThanSide1(Transaction writer2) {
        return isLater(createdAt, writer2.committed());
    }

    private boolean isLater(@Nullable Instant onSide1, @Nullable Instant onSide2) {
        return onSide1 != null && onSide2 != null && onSide1.minus(clockAhead).isAfter(onSide2);
    }
}
