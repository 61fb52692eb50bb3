package io.pgcmp.internal.repair;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.SourceDoubt;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.replication.TableSubscription;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says what the way in which a table is replicated forbids a repair to do. It holds under {@code --as-is} too. */
public final class RepairGuard {
    private RepairGuard() {}

    /** Whether the sides may be two servers with one identity, as a server and its clone are. */
    public static boolean areTwins(Pair<ServerFacts> servers) {
        return servers.side1().mayBe(servers.side2().identity())
                && !servers.map(ServerFacts::instance).same();
    }

    /** Refuses a table whose repair would reach side 1. */
    static void requireOneWay(TablePlan plan) {
        Pair<ServerFacts> servers = plan.servers();
        Pair<Relation> tables = plan.tables().map(Table::relation);
        if (servers.side2().inRecovery()) {
            throw new PgcmpException("side 2 is a standby, which cannot be written to");
        }
        boolean oneDatabase = servers.map(ServerFacts::instance).same()
                || (servers.side1().inRecovery()
                        && servers.side1().mayBe(servers.side2().identity()));
        if (oneDatabase
                && (tables.map(Relation::name).same()
                        || tables.side1().ancestors().contains(tables.side2().name())
                        || tables.side2().ancestors().contains(tables.side1().name()))) {
            throw new PgcmpException("writing to table \"" + tables.side2().name() + "\" on side 2 could change side 1")
                    .detail("Side 1 is the same database, or may be a standby of the same cluster.");
        }
        List<TableSubscription> direct = plan.replication().directSubscriptions();
        boolean fed = direct.stream().anyMatch(TableSubscription::tied);
        for (TableSubscription back : plan.replication().upstream()) {
            // Where the slot is lost, only the names of the publications tell that side 2 is the publisher.
            if (back.tied() || (direct.isEmpty() && !back.entries().isEmpty())) {
                throw new PgcmpException((fed ? "two-way replication cannot be repaired: " : "")
                                + "side 1 subscribes to table \""
                                + tables.side2().name() + "\" of side 2")
                        .detail("Through " + back.subscription() + " the repair would reach side 1, and could stop it.")
                        .hint(
                                fed
                                        ? "Correct the rows on the side that is right, or drop one of the subscriptions first."
                                        : "--dsn1 and --dsn2 may be swapped: side 1 is the publisher, side 2 is written to.");
            }
        }
    }

    /** Refuses a table to which replication may still bring the rows that a repair would write. */
    static void requireKnownSource(TablePlan plan) {
        String refusal = "cannot repair table \"" + plan.name() + "\": ";
        boolean asIs = plan.runSettings().asIs();
        for (TableSubscription each : plan.replication().directSubscriptions()) {
            if (each.awaitsCopy() && (each.tied() || !asIs)) {
                throw new PgcmpException(refusal + each.gaps().get(0).describe())
                        .detail("The first copy would fail on the rows that a repair writes, or double them.")
                        .hint("After REFRESH PUBLICATION, let the copy finish. If it fails on rows that side 2 has"
                                + " already, empty the table there.");
            }
            if (each.tied() && each.route() == TableSubscription.ArrivalRoute.DIVERTED) {
                throw new PgcmpException(
                                refusal + "its rows are published through a root, which routes none to it on side 2")
                        .hint("Name the root with --table.");
            }
            if (asIs && each.tied() && each.enabled() && !each.running()) {
                throw new PgcmpException(refusal + "the worker of " + each.subscription() + " has stopped")
                        .detail("Making the rows equal would not start it again.")
                        .hint("If side 2's log shows a duplicate key, name that row with --filter and add --unblock."
                                + " To write all the same, disable the subscription.");
            }
        }
        SourceDoubt doubt = plan.replication().doubt();
        if (doubt != null && !asIs) {
            throw new PgcmpException(refusal + doubt.cause())
                    .detail("A row that is still on its way would be written twice, and stop replication.")
                    .hint("Repair from the table's own publisher. If nothing is on its way, add --as-is.");
        }
        List<String> publications = plan.replication().publications().side1();
        if (!asIs
                && !publications.isEmpty()
                && plan.replication().directSubscriptions().isEmpty()) {
            throw new PgcmpException(
                            refusal + "it is published (" + String.join(", ", publications) + "), but not subscribed")
                    .detail("The first copy would fail on the rows that a repair writes, or double them.")
                    .hint("Subscribe to it, or run REFRESH PUBLICATION. If it will not be copied, add --as-is.");
        }
    }

    /** What the user should know before the table is written to. */
    static List<String> warnings(TablePlan plan) {
        List<String> warnings = new ArrayList<>();
        TableReplication replication = plan.replication();
        String table = "table \"" + plan.tables().side2().name() + "\"";
        if (!replication.publications().side2().isEmpty()) {
            warnings.add(table + " is published on side 2 ("
                    + String.join(", ", replication.publications().side2())
                    + "), so a repair reaches its subscribers too");
        }
        if (plan.runSettings().asIs() && (!replication.downstream().isEmpty() || replication.doubt() != null)) {
            warnings.add("with --as-is, rows that replication has yet to bring to " + table
                    + " are written too, and it will stop at them");
        }
        return warnings;
    }

    /** Why side 2's rows must not be overwritten, if they must not. */
    static Optional<String> keepsChangedRows(TablePlan plan) {
        return plan.tableSettings().ignoresExtra()
                        && !plan.tables().side2().isUnique(plan.layout().key())
                ? Optional.of("the key is not unique on side 2, so under --ignore-extra the row may be side 2's own")
                : Optional.empty();
    }

    /** The same for those of its rows that pass no filter, and only share their key with one of side 1 that does. */
    static Optional<String> keepsUnselectedRows(TablePlan plan) {
        return hasOneRowAKey(plan)
                ? Optional.empty()
                : Optional.of(
                        "side 2's row does not pass the filter, and may be another row, since the key is not unique there; add the filter's columns to --key");
    }

    /** Whether a key says which row of side 2 is meant. A primary key that is deferrable still does. */
    static boolean hasOneRowAKey(TablePlan plan) {
        Table side2 = plan.tables().side2();
        List<String> key = plan.layout().key();
        return side2.isUnique(key)
                || side2.uniqueKeys().stream().anyMatch(each -> each.identity() && key.containsAll(each.columns()));
    }

    /** Why side 2's extra rows must stay, if they must. */
    static Optional<String> keepsExtraRows(TablePlan plan, boolean delete) {
        List<TableSubscription> subscriptions = plan.replication().directSubscriptions();
        if (subscriptions.size() > 1 || !subscriptions.stream().allMatch(TableSubscription::tied)) {
            return Optional.of("extra rows are never deleted where another subscription also feeds the table");
        }
        if (subscriptions.stream().anyMatch(each -> each.route() == TableSubscription.ArrivalRoute.THROUGH_ROOT)) {
            return Optional.of(
                    "extra rows that arrive through a partitioned table are deleted only by a repair of that table");
        }
        return Stream.concat(
                        Stream.of(plan.replication().entries()),
                        subscriptions.stream().map(TableSubscription::entries))
                .flatMap(entries -> TableReplication.leftOut(entries).stream())
                .filter(change -> change.equals("deletes") || change.equals("truncates"))
                .findFirst()
                .map(change -> "extra rows are never deleted where the publication leaves out " + change)
                .or(() -> delete ? Optional.empty() : Optional.of("extra rows are deleted only with --delete"));
    }
}
