package io.pgcmp.internal.replication;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.replication.SourceDoubt.UnexplainedSlots;
import io.pgcmp.internal.replication.TableSubscription.ArrivalRoute;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Looks for a reason why LSNs cannot tell what is still on its way to one table.
 *
 * @param downstream side 2's subscriptions to the table
 * @param upstream side 1's
 * @param published whether side 2 publishes the table
 * @param tiedSlots each side's slots that subscriptions of the other side explain
 */
record DoubtFinder(
        Pair<ServerFacts> servers,
        Pair<ReplicationCatalog> catalogs,
        List<TableSubscription> downstream,
        List<TableSubscription> upstream,
        boolean published,
        Pair<List<String>> tiedSlots) {

    /**
     * The first that applies.
     *
     * @param physical whether the sides are physical copies of each other
     */
    Optional<SourceDoubt> find(boolean physical, boolean renamesColumns) {
        if (physical) {
            return unreadableLsn(true, true);
        }
        if (downstream.isEmpty() && upstream.isEmpty() && !servers.either(ServerFacts::inRecovery)) {
            return unexplainedSlots();
        }
        return standby()
                .or(this::untiedOnSide2)
                .or(this::untiedOnSide1)
                .or(this::skippedOrigins)
                .or(this::unexplainedSlots)
                .or(() -> unreadableLsn(!tied().isEmpty(), isTwoWay()))
                .or(() -> renamesColumns ? renamedColumns() : Optional.empty());
    }

    /**
     * For a table that has such columns. Logical replication pairs columns by name, so whatever fills one of another name may
     * be behind the subscription. A replica trigger that fills another table is part of the apply worker's work.
     */
    private Optional<SourceDoubt> renamedColumns() {
        return Stream.concat(downstream.stream(), upstream.stream())
                .filter(each -> each.tied() && each.route() != ArrivalRoute.INDIRECT)
                .findFirst()
                .map(each -> new SourceDoubt(each.subscription()
                        + " goes by equal names, so something else fills the columns that --map renames"));
    }

    private List<TableSubscription> tied() {
        return downstream.stream().filter(TableSubscription::tied).toList();
    }

    private boolean isTwoWay() {
        return upstream.stream().anyMatch(TableSubscription::tied);
    }

    /** A subscription through which side 1 takes the table from a third server. */
    private Optional<Subscription> fromThirdServer() {
        return upstream.stream()
                .filter(each -> !each.tied())
                .map(TableSubscription::subscription)
                .findFirst();
    }

    /** A standby runs no apply worker. */
    private Optional<SourceDoubt> standby() {
        // Where a server does not tell its identity, one side may be a physical copy of the other.
        boolean mayBeCopies = tied().isEmpty()
                && !servers.both(ServerFacts::identified)
                && servers.side1().mayBe(servers.side2().identity());
        return Stream.of(Side.TWO, Side.ONE)
                .filter(side -> servers.get(side).inRecovery())
                .filter(side -> isTwoWay() || mayBeCopies || (side == Side.TWO && !downstream.isEmpty()))
                .findFirst()
                .map(side -> new SourceDoubt(
                        side + " is a standby, and does not show how far its primary's replication has come"));
    }

    /** Beside a tied subscription that brings all of side 1's table, or the same partitions, it is just another publisher's. */
    private Optional<SourceDoubt> untiedOnSide2() {
        if (tied().stream().anyMatch(TableSubscription::complete)) {
            return Optional.empty();
        }
        Set<TableName> carried = new HashSet<>();
        tied().forEach(each -> carried.addAll(each.written()));
        tied().forEach(each -> each.unpublished().forEach(carried::remove));
        return downstream.stream()
                .filter(each -> !each.tied())
                .filter(each -> tied().isEmpty()
                        || each.route() == ArrivalRoute.INDIRECT
                        || (each.subscription().isNative() && !carried.containsAll(each.written())))
                .findFirst()
                .map(each -> untied(Side.TWO, each.subscription()));
    }

    /** Side 2 may be the head of a chain that ends in side 1, or an extension may carry its writes there. */
    private Optional<SourceDoubt> untiedOnSide1() {
        return fromThirdServer()
                .filter(subscription -> tied().isEmpty()
                        ? published
                        : subscription.isOpaque() && !catalogs.side2().slots().isEmpty())
                .map(subscription -> untied(Side.ONE, subscription));
    }

    /** A chain, a slot on a standby or lost in a failover, or an extension whose catalogs cannot be read. */
    private static SourceDoubt untied(Side side, Subscription subscription) {
        String cause = subscription.isOpaque()
                ? " may feed the table on " + side + ", and its subscriptions cannot be read"
                : " feeds the table on " + side + ", and cannot be tied to the other side";
        return new SourceDoubt(subscription + cause, side == Side.ONE, null);
    }

    /** The subscriptions have {@code origin = none}, and replication writes to side 1 too. */
    private Optional<SourceDoubt> skippedOrigins() {
        boolean skips = !tied().isEmpty()
                && tied().stream().noneMatch(each -> each.subscription().forwardsOrigins())
                && (fromThirdServer().isPresent() || catalogs.side1().foreignOrigins());
        String cause = " leaves out the rows that reach side 1 by replication";
        return skips ? Optional.of(new SourceDoubt(tied().get(0).subscription() + cause)) : Optional.empty();
    }

    /**
     * Debezium, DMS or another replica may read one side's changes, and pass them on to the other. Side 2's slots count only
     * where nothing says that it is the replica, since the DSNs may be swapped.
     */
    private Optional<SourceDoubt> unexplainedSlots() {
        if (tied().stream().anyMatch(each -> each.route() != ArrivalRoute.INDIRECT)) {
            return Optional.empty();
        }
        Optional<SourceDoubt> onSide1 = unexplained(Side.ONE, "may feed the table");
        if (onSide1.isEmpty()
                && servers.side1().inRecovery()
                && tied().isEmpty()
                && !servers.map(ServerFacts::instance).same()) {
            String cause = "side 1 is a standby, and does not show what reads its primary's slots";
            return Optional.of(new SourceDoubt(cause, false, new UnexplainedSlots(Side.ONE, List.of())));
        }
        return onSide1.isEmpty() && tiedSlots.both(List::isEmpty)
                ? unexplained(Side.TWO, "may feed side 1, if the DSNs are swapped")
                : onSide1;
    }

    private Optional<SourceDoubt> unexplained(Side side, String risk) {
        List<String> slots = new ArrayList<>();
        for (ReplicationSlot slot : catalogs.get(side).slots().values()) {
            if (!slot.auxiliary() && !tiedSlots.get(side).contains(slot.name())) {
                slots.add(slot.name());
            }
        }
        if (slots.isEmpty()) {
            return Optional.empty();
        }
        String names = slots.stream().map(Sql::name).collect(joining(" or "));
        String cause = "something that reads " + side + "'s slot " + names + " " + risk;
        return Optional.of(new SourceDoubt(cause, false, new UnexplainedSlots(side, slots)));
    }

    /** As on Aurora. */
    private Optional<SourceDoubt> unreadableLsn(boolean needsSide1, boolean needsSide2) {
        boolean refused = (needsSide1 && !catalogs.side1().readsLsn())
                || (needsSide2 && !catalogs.side2().readsLsn());
        return refused
                ? Optional.of(new SourceDoubt("a server refuses the functions that give its LSN"))
                : Optional.empty();
    }
}
