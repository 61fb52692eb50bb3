package io.pgcmp.settle;

import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Table;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.plan.TablePlan;

/** How changes reach a table on side 2, which decides how its differences are settled. */
public enum Link {
    /** As far as is known they do not, or {@code --as-is} was given: the snapshots are compared as they are. */
    NONE,
    SUBSCRIPTION,
    /** One side is a physical standby of the other, or both are of a third. */
    STANDBY,
    /** No position can be read, so only time tells. */
    TIMED;

    public static Link of(TablePlan plan) {
        Pair<ServerFacts> servers = plan.servers();
        if (plan.options().get(Options.AS_IS)) {
            return NONE;
        }
        if (!plan.feed().subscriptions().isEmpty()) {
            // The slot's position says nothing about a standby of the subscriber.
            return servers.side2().inRecovery() ? TIMED : SUBSCRIPTION;
        }
        if (servers.map(ServerFacts::identity).same()
                && servers.either(ServerFacts::inRecovery)
                && plan.tables().map(Table::name).same()) {
            return STANDBY;
        }
        return plan.options().has(Options.SETTLE) ? TIMED : NONE;
    }
}
