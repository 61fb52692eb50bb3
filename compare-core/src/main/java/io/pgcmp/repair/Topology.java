package io.pgcmp.repair;

import io.pgcmp.catalog.Relation;
import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Table;
import io.pgcmp.connect.Sessions;
import io.pgcmp.connect.Settings;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableName;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.replication.Publisher;
import io.pgcmp.replication.Subscription;
import io.pgcmp.replication.TableReplication;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Who else sends rows to side 2, or takes them from it. It is read even under {@code --as-is}. */
final class Topology {
    private final Pair<List<Subscription>> subscriptions;
    private final Pair<Publisher> publishers;
    private final Pair<List<Publisher.Entry>> entries;

    /** For each side, a table's partitions and the tables above it. */
    private final Pair<Map<TableName, Set<TableName>>> relatives = Pair.of(side -> new HashMap<>());

    Topology(Sessions sessions, Settings settings) {
        sessions.each(session -> session.begin(settings, ""));
        subscriptions = sessions.both(Subscription::read);
        publishers = sessions.both(Publisher::read);
        entries = sessions.both(session ->
                Publisher.entries(session, publishers.get(session.side()).publications()));
        sessions.each(session -> {
            if (!subscriptions.both(List::isEmpty) || !entries.side2().isEmpty()) {
                Relation.read(session, null).values().forEach(relation -> relate(session.side(), relation));
            }
            session.commit();
        });
    }

    private void relate(Side side, Relation relation) {
        for (TableName ancestor : relation.ancestors()) {
            relatives
                    .get(side)
                    .computeIfAbsent(ancestor, name -> new HashSet<>())
                    .add(relation.name());
            relatives
                    .get(side)
                    .computeIfAbsent(relation.name(), name -> new HashSet<>())
                    .add(ancestor);
        }
    }

    /** Whether the sides are two servers with one identity, as a server and its clone are. */
    static boolean areTwins(Pair<ServerFacts> servers) {
        return servers.map(ServerFacts::identity).same()
                && !servers.map(ServerFacts::instance).same();
    }

    /** Refuses a table whose repair would reach side 1. */
    void requireOneWay(TablePlan plan) {
        Pair<ServerFacts> servers = plan.servers();
        Pair<Relation> tables = plan.tables().map(Table::relation);
        if (servers.side2().inRecovery()) {
            throw new PgcmpException("side 2 is a standby, which cannot be written to");
        }
        boolean oneDatabase = servers.map(ServerFacts::identity).same()
                && (servers.side1().inRecovery()
                        || servers.map(ServerFacts::instance).same());
        if (oneDatabase
                && (tables.map(Relation::name).same()
                        || tables.side1().ancestors().contains(tables.side2().name())
                        || tables.side2().ancestors().contains(tables.side1().name()))) {
            throw new PgcmpException("writing to table \"" + tables.side2().name() + "\" on side 2 could change side 1")
                    .detail("Side 1 is the same database, or a standby of the same cluster.");
        }
        List<String> published = publications(plan);
        for (Subscription subscription : subscriptions.side1()) {
            if (!Collections.disjoint(subscription.publications(), published)
                    && (subscription.slot() == null
                            || publishers.side2().slots().contains(subscription.slot()))) {
                throw new PgcmpException(
                                "side 1 subscribes to table \"" + tables.side2().name() + "\" of side 2")
                        .detail("Subscription \"" + subscription.name() + "\" would carry the repair to side 1.")
                        .hint("--dsn1 and --dsn2 may be swapped: side 1 is the publisher, side 2 is written to.");
            }
        }
    }

    /** What the user should know before the table is written to. */
    List<String> warnings(TablePlan plan) {
        List<String> warnings = new ArrayList<>();
        String table = "table \"" + plan.tables().side2().name() + "\"";
        if (!publications(plan).isEmpty()) {
            warnings.add(table + " is published on side 2 (" + String.join(", ", publications(plan))
                    + "), so a repair reaches its subscribers too");
        }
        if (plan.options().get(Options.AS_IS) && !feeding(plan).isEmpty()) {
            warnings.add("with --as-is, rows that a subscription has yet to bring to " + table
                    + " are written too, and it will stop at them");
        }
        return warnings;
    }

    /** Why side 2's extra rows must stay, if they must. */
    Optional<String> keepsExtraRows(TablePlan plan) {
        List<Subscription> feeding = feeding(plan);
        Predicate<Subscription> ours = subscription ->
                (subscription.slot() != null && publishers.side1().slots().contains(subscription.slot()))
                        || plan.replication().subscriptions().stream()
                                .anyMatch(own -> own.name().equals(subscription.name()));
        if (feeding.size() > 1
                || !feeding.stream().allMatch(ours)
                || !plan.replication().others().isEmpty()) {
            return Optional.of("extra rows are never deleted where another subscription also feeds the table");
        }
        List<String> publications =
                feeding.stream().flatMap(each -> each.publications().stream()).toList();
        List<Publisher.Entry> sent = entriesOf(plan, Side.ONE).stream()
                .filter(entry -> publications.contains(entry.publication()))
                .toList();
        Optional<String> leftOut = Stream.of(
                        plan.replication(), new TableReplication(plan.mode(), feeding, sent, List.of()))
                .flatMap(feed -> feed.leftOut().stream())
                .filter(change -> change.equals("deletes") || change.equals("truncates"))
                .findFirst();
        return leftOut.map(change -> "extra rows are never deleted where the publication leaves out " + change)
                .or(() -> plan.options().get(RepairOptions.DELETE)
                        ? Optional.empty()
                        : Optional.of("extra rows are deleted only with --delete"));
    }

    private List<Subscription> feeding(TablePlan plan) {
        Set<TableName> family = family(plan, Side.TWO);
        return subscriptions.side2().stream()
                .filter(subscription -> !Collections.disjoint(subscription.tables(), family))
                .toList();
    }

    private List<String> publications(TablePlan plan) {
        return entriesOf(plan, Side.TWO).stream()
                .map(Publisher.Entry::publication)
                .distinct()
                .toList();
    }

    private List<Publisher.Entry> entriesOf(TablePlan plan, Side side) {
        Set<TableName> family = family(plan, side);
        return entries.get(side).stream()
                .filter(entry -> family.contains(entry.table()))
                .toList();
    }

    private Set<TableName> family(TablePlan plan, Side side) {
        TableName name = plan.tables().get(side).name();
        Set<TableName> family = new HashSet<>(relatives.get(side).getOrDefault(name, Set.of()));
        family.add(name);
        return family;
    }
}
