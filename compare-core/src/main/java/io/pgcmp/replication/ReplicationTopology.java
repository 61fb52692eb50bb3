package io.pgcmp.replication;

import io.pgcmp.catalog.Relation;
import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Names;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Works out which subscriptions and publications carry each table from side 1 to side 2. */
public final class ReplicationTopology {
    private final Request request;
    private final Pair<ServerFacts> servers;
    private final List<String> slots;

    /** Whether the user named the publications, directly or by subscription. */
    private final boolean explicit;

    private final List<Subscription> all;
    private final List<Subscription> feeding;
    private final List<String> named;
    private final Map<TableName, List<Publisher.Entry>> entries = new HashMap<>();
    private final Map<TableName, List<TableName>> partitions = new HashMap<>();

    /** Reads in the sessions' open transactions. */
    public ReplicationTopology(
            Sessions sessions,
            Request request,
            Pair<ServerFacts> servers,
            Pair<ReplicationCatalog> catalogs,
            Pair<Map<TableName, Relation>> relations) {
        this.request = request;
        this.servers = servers;
        Pair<List<Subscription>> subscriptions = catalogs.map(ReplicationCatalog::subscriptions);
        Publisher publisher = catalogs.side1().publisher();
        slots = subscriptions.side2().stream()
                .map(Subscription::slot)
                .filter(Objects::nonNull)
                .filter(publisher.slots()::contains)
                .toList();
        explicit = request.has(Options.PUBLICATION) || request.has(Options.SUBSCRIPTION);
        all = request.get(Options.AS_IS) && !explicit ? List.of() : subscriptions.side2();
        // A standby of the publisher has its publications but not its slots.
        boolean standby = servers.side1().inRecovery();
        Predicate<Subscription> fed = subscription -> standby
                ? publisher.publications().containsAll(subscription.publications())
                        && subscriptions.side1().stream()
                                .noneMatch(own -> own.publications().equals(subscription.publications()))
                : subscription.slot() != null && publisher.slots().contains(subscription.slot());
        List<String> wanted = resolve(
                Options.SUBSCRIPTION, all.stream().map(Subscription::name).toList(), Side.TWO);
        feeding = all.stream()
                .filter(fed)
                .map(each -> each.sentBy(sessions.side1()
                        .one(
                                "SELECT (SELECT usename FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid WHERE slot_name = "
                                        + io.pgcmp.model.Sql.literal(each.slot()) + ") AS role")
                        .optional("role")))
                .toList();
        named = new ArrayList<>(resolve(Options.PUBLICATION, publisher.publications(), Side.ONE));
        for (Subscription subscription : all) {
            if (wanted.contains(subscription.name())) {
                if (!fed.test(subscription)) {
                    throw new PgcmpException("subscription \"" + subscription.name() + "\" is not fed by side 1")
                            .detail("Side 1's database has no replication slot of this subscription.")
                            .hint("Check --dsn1, or name the tables with --publication.");
                }
                named.addAll(subscription.publications());
            }
        }
        learn(
                Publisher.entries(sessions.side1(), publications()),
                relations.side1().values());
    }

    private List<String> resolve(Option<List<String>> option, List<String> existing, Side side) {
        return request.names(option).stream()
                .map(typed -> Names.find(typed, existing)
                        .orElseThrow(() ->
                                new PgcmpException(option.name() + " \"" + typed + "\" does not exist on " + side)))
                .toList();
    }

    /** The publications whose entries {@link #learn} needs. */
    private Set<String> publications() {
        Set<String> names = new TreeSet<>(named);
        feeding.forEach(subscription -> names.addAll(subscription.publications()));
        return names;
    }

    private void learn(List<Publisher.Entry> published, Collection<Relation> side1) {
        published.forEach(entry -> entries.computeIfAbsent(entry.table(), table -> new ArrayList<>())
                .add(entry));
        for (Relation relation : side1) {
            relation.ancestors()
                    .forEach(root -> partitions
                            .computeIfAbsent(root, table -> new ArrayList<>())
                            .add(relation.name()));
        }
    }

    /** The tables that the named publications send, or that the named subscriptions list. */
    public List<TableName> listedTables() {
        return entries.keySet().stream()
                .filter(table -> !entriesOf(table, named).isEmpty())
                .toList();
    }

    /** What the publications say of the table itself, or of the topmost table above it that they list. */
    public List<Publisher.Entry> ownEntries(Relation relation) {
        return inheritedEntries(relation, publicationsFor(subscriptionsOf(relation)));
    }

    /** What they say of the tables below it. */
    public List<Publisher.Entry> entriesBelow(Relation relation) {
        return partitionEntries(relation, publicationsFor(subscriptionsOf(relation)));
    }

    /** Side 1's slots that feed side 2. */
    public List<String> slots() {
        return slots;
    }

    public TableReplication of(Pair<Relation> tables) {
        Relation relation = tables.side1();
        TableName name2 = tables.side2().name();
        boolean sameName = relation.name().equals(name2);
        List<Subscription> subscriptions = sameName ? subscriptionsOf(relation) : List.of();
        Collection<String> publications = publicationsFor(subscriptions);
        List<Publisher.Entry> found = inheritedEntries(relation, publications);
        List<TableName> family = sameName ? family(relation) : List.of(name2);
        return new TableReplication(
                mode(tables, subscriptions),
                subscriptions,
                found.isEmpty() ? partitionEntries(relation, publications) : found,
                all.stream()
                        .filter(each -> subscriptions.stream()
                                .noneMatch(own -> own.name().equals(each.name())))
                        .filter(each -> family.stream().anyMatch(each.tables()::contains))
                        .map(Subscription::name)
                        .toList());
    }

    private ReplicationMode mode(Pair<Relation> tables, List<Subscription> subscriptions) {
        if (request.get(Options.AS_IS)) {
            return ReplicationMode.NONE;
        }
        if (!subscriptions.isEmpty()) {
            return servers.side2().inRecovery() ? ReplicationMode.BY_TIME : ReplicationMode.SUBSCRIPTION;
        }
        if (servers.map(ServerFacts::identity).same()
                && servers.either(ServerFacts::inRecovery)
                && tables.map(Relation::name).same()) {
            return ReplicationMode.STANDBY;
        }
        return request.at(tables.side1().name()).has(Options.SETTLE) ? ReplicationMode.BY_TIME : ReplicationMode.NONE;
    }

    private List<Subscription> subscriptionsOf(Relation relation) {
        List<TableName> family = family(relation);
        return feeding.stream()
                .filter(each -> family.stream().anyMatch(each.tables()::contains))
                .toList();
    }

    private List<TableName> family(Relation relation) {
        List<TableName> family = new ArrayList<>(relation.ancestors());
        family.add(relation.name());
        family.addAll(partitions.getOrDefault(relation.name(), List.of()));
        return family;
    }

    private Collection<String> publicationsFor(List<Subscription> subscriptions) {
        return explicit
                ? named
                : subscriptions.stream()
                        .flatMap(each -> each.publications().stream())
                        .toList();
    }

    /** The server sends a partition's rows as the topmost table above it that any of the publications lists. */
    private List<Publisher.Entry> inheritedEntries(Relation relation, Collection<String> publications) {
        List<Publisher.Entry> topmost = entriesOf(relation.name(), publications);
        for (TableName ancestor : relation.ancestors()) {
            List<Publisher.Entry> above = entriesOf(ancestor, publications);
            topmost = above.isEmpty() ? topmost : above;
        }
        return topmost;
    }

    private List<Publisher.Entry> partitionEntries(Relation relation, Collection<String> publications) {
        return partitions.getOrDefault(relation.name(), List.of()).stream()
                .flatMap(partition -> entriesOf(partition, publications).stream())
                .toList();
    }

    private List<Publisher.Entry> entriesOf(TableName table, Collection<String> publications) {
        return entries.getOrDefault(table, List.of()).stream()
                .filter(entry -> publications.contains(entry.publication()))
                .toList();
    }
}
