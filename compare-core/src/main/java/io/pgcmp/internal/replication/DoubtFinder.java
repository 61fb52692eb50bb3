package io.pgcmp.internal.replication;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.replication.TableSubscription.ArrivalRoute;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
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

    /** The first that applies. */
    Optional<SourceDoubt> find() {
        if (downstream.isEmpty() && upstream.isEmpty() && !servers.either(ServerFacts::inRecovery)) {
            return unexplainedSlots();
        }
        return standby()
                .or(this::untiedOnSide2)
                .or(this::untiedOnSide1)
                .or(this::skippedOrigins)
                .or(this::unexplainedSlots)
                .or(this::unreadableLsn);
    }

    /** For a table that has such columns. A replica trigger that fills another table is part of the apply worker's work. */
    Optional<SourceDoubt> renamedColumns() {
        return Stream.concat(downstream.stream(), upstream.stream())
                .filter(each -> each.tied() && each.route() != ArrivalRoute.INDIRECT)
                .findFirst()
                .map(each -> new SourceDoubt.RenamedColumns(each.subscription()));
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

    private Optional<SourceDoubt> standby() {
        // Where a server does not tell its identity, one side may be a physical copy of the other.
        boolean mayBeCopies = tied().isEmpty()
                && !servers.both(ServerFacts::identified)
                && servers.side1().mayBe(servers.side2().identity());
        return Stream.of(Side.TWO, Side.ONE)
                .filter(side -> servers.get(side).inRecovery())
                .filter(side -> isTwoWay() || mayBeCopies || (side == Side.TWO && !downstream.isEmpty()))
                .findFirst()
                .map(SourceDoubt.Standby::new);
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
                .map(each -> new SourceDoubt.UntiedSubscription(Side.TWO, each.subscription()));
    }

    /** Side 2 may be the head of a chain that ends in side 1, or an extension may carry its writes there. */
    private Optional<SourceDoubt> untiedOnSide1() {
        return fromThirdServer()
                .filter(subscription -> tied().isEmpty()
                        ? published
                        : subscription.isOpaque() && !catalogs.side2().slots().isEmpty())
                .map(subscription -> new SourceDoubt.UntiedSubscription(Side.ONE, subscription));
    }

    private Optional<SourceDoubt> skippedOrigins() {
        boolean skips = !tied().isEmpty()
                && tied().stream().noneMatch(each -> each.subscription().forwardsOrigins())
                && (fromThirdServer().isPresent() || catalogs.side1().foreignOrigins());
        return skips ? Optional.of(new SourceDoubt.SkippedOrigins(tied().get(0).subscription())) : Optional.empty();
    }

    /** Side 2's slots count only where nothing says that it is the replica, since the DSNs may be swapped. */
    private Optional<SourceDoubt> unexplainedSlots() {
        if (tied().stream().anyMatch(each -> each.route() != ArrivalRoute.INDIRECT)) {
            return Optional.empty();
        }
        boolean hidden = tied().isEmpty()
                && servers.side1().inRecovery()
                && !servers.map(ServerFacts::instance).same();
        if (hidden || !unexplained(Side.ONE).isEmpty()) {
            return Optional.of(new SourceDoubt.UnexplainedSlots(Side.ONE, unexplained(Side.ONE)));
        }
        return tiedSlots.both(List::isEmpty) && !unexplained(Side.TWO).isEmpty()
                ? Optional.of(new SourceDoubt.UnexplainedSlots(Side.TWO, unexplained(Side.TWO)))
                : Optional.empty();
    }

    private List<String> unexplained(Side side) {
        return catalogs.get(side).slots().values().stream()
                .filter(slot -> !slot.auxiliary() && !tiedSlots.get(side).contains(slot.name()))
                .map(ReplicationSlot::name)
                .toList();
    }

    private Optional<SourceDoubt> unreadableLsn() {
        boolean readable = (tied().isEmpty() || catalogs.side1().readsLsn())
                && (!isTwoWay() || catalogs.side2().readsLsn());
        return readable ? Optional.empty() : Optional.of(new SourceDoubt.UnreadableLsn());
    }
}
