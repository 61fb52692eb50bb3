package io.pgcmp.internal.replication;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides, once for each table and from evidence, what carries its rows between the sides. Whatever is not recognised
 * is a {@link SourceDoubt}, and never taken for absent.
 */
public final class ReplicationTopology {
    private final ReplicationOptions options;
    private final Pair<ServerFacts> servers;
    private final Pair<ReplicationCatalog> catalogs;
    private final Pair<TableHierarchy> families;
    private final ReplicationDirection forward;
    private final ReplicationDirection backward;

    /** Those of {@code --subscription}. */
    private final List<Subscription> namedSubscriptions = new ArrayList<>();

    /** Those of {@code --publication}, and of the named subscriptions. */
    private final List<PublicationNames> namedPublications = new ArrayList<>();

    /** Reads in the sessions' open transactions, after the catalogs. */
    public ReplicationTopology(
            SessionPair sessions,
            ReplicationOptions options,
            Pair<ServerFacts> servers,
            Pair<ReplicationCatalog> catalogs,
            Pair<Map<TableName, Relation>> relations) {
        this.options = options;
        this.servers = servers;
        this.catalogs = catalogs;
        families = relations.map(TableHierarchy::new);
        findNamed();
        forward = new ReplicationDirection(sessions, Side.ONE, servers, catalogs, families);
        backward = new ReplicationDirection(sessions, Side.TWO, servers, catalogs, families);
    }

    private void findNamed() {
        for (String typed : options.subscriptions()) {
            Subscription subscription = catalogs.side2().subscriptions().stream()
                    .filter(each -> !each.isOpaque()
                            && NameList.find(typed, List.of(each.name())).isPresent())
                    .min(Comparator.comparing(each -> !each.name().equals(typed)))
                    .orElseThrow(() -> absent("subscription", typed, Side.TWO));
            if (subscription.engine() == Engine.PGLOGICAL && !catalogs.side1().offersAny(subscription.publications())) {
                throw absent(
                        "replication set",
                        String.join(", ", subscription.publications().names()),
                        Side.ONE);
            }
            namedSubscriptions.add(subscription);
            namedPublications.add(subscription.publications());
        }
        for (String typed : options.publications()) {
            namedPublications.add(catalogs.side1().publications().stream()
                    .flatMap(offered -> NameList.find(typed, offered.names()).stream()
                            .map(name -> new PublicationNames(offered.engine(), List.of(name))))
                    .findFirst()
                    .orElseThrow(() -> absent("publication", typed, Side.ONE)));
        }
    }

    private PgcmpException absent(String kind, String typed, Side side) {
        boolean hidden = catalogs.get(side).subscriptions().stream().anyMatch(each -> each.isOpaque());
        return new PgcmpException(kind + " \"" + typed + "\" does not exist on " + side)
                .hint(
                        hidden
                                ? "If it is pglogical's, the role needs USAGE on schema pglogical and SELECT on its tables."
                                : null);
    }

    /** Side 1's slots that feed side 2. */
    public List<String> slots() {
        return forward.slots().stream()
                .filter(catalogs.side1().slots()::containsKey)
                .toList();
    }

    /** The tables that the named publications send, or that the named subscriptions list. */
    public List<TableName> listedTables() {
        return Stream.concat(
                        forward.publisher().tables().stream()
                                .filter(table ->
                                        !entries(table, namedPublications).isEmpty()),
                        namedSubscriptions.stream().flatMap(each -> each.tables().stream()))
                .distinct()
                .toList();
    }

    /** What the publications in use say of side 1's table itself, or of the topmost table above it that they list. */
    public List<PublicationEntry> ownEntries(Relation table) {
        return ownEntries(table.name(), publicationsInUse(Pair.of(side -> table.name())));
    }

    /** What they say of the tables below it. */
    public List<PublicationEntry> entriesBelow(Relation table) {
        return entriesBelow(table.name(), publicationsInUse(Pair.of(side -> table.name())));
    }

    private List<PublicationEntry> ownEntries(TableName table, List<PublicationNames> publications) {
        List<PublicationEntry> topmost = entries(table, publications);
        for (TableName ancestor : families.side1().partitionedAncestors(table)) {
            List<PublicationEntry> above = entries(ancestor, publications);
            topmost = above.isEmpty() ? topmost : above;
        }
        return topmost;
    }

    private List<PublicationEntry> entriesBelow(TableName table, List<PublicationNames> publications) {
        return families.side1().descendants(table).stream()
                .map(Relation::name)
                .flatMap(name -> entries(name, publications).stream())
                .toList();
    }

    private List<PublicationEntry> entries(TableName table, List<PublicationNames> publications) {
        return publications.stream()
                .flatMap(each -> forward.publisher().entries(table, each).stream())
                .toList();
    }

    /** Those that the user named, else those of the table's subscriptions. */
    private List<PublicationNames> publicationsInUse(Pair<TableName> table) {
        if (!namedPublications.isEmpty() || options.asIs() || !table.same() || arePhysicalCopies(table)) {
            return namedPublications;
        }
        return TableReplication.sources(forward.subscriptionsTo(table)).stream()
                .map(each -> each.subscription().publications())
                .toList();
    }

    public TableReplication of(Pair<Relation> relations) {
        Pair<TableName> table = relations.map(Relation::name);
        boolean physical = arePhysicalCopies(table);
        List<TableSubscription> downstream = physical ? List.of() : forward.subscriptionsTo(table);
        if (downstream.isEmpty() && !physical && mayBeFedIndirectly(relations.side2())) {
            downstream = forward.indirectSubscriptions();
        }
        List<TableSubscription> upstream = physical ? List.of() : backward.subscriptionsTo(table);
        List<String> onward = backward.publicationsOf(table.side2());
        SourceDoubt doubt = physical
                ? unreadableLsn()
                : new DoubtFinder(
                                servers,
                                catalogs,
                                downstream,
                                upstream,
                                !onward.isEmpty(),
                                new Pair<>(forward.slots(), backward.slots()))
                        .find()
                        .orElse(null);
        List<PublicationNames> publications = publicationsInUse(table);
        List<PublicationEntry> own = ownEntries(table.side1(), publications);
        return new TableReplication(
                mode(
                        table,
                        physical,
                        doubt,
                        Stream.concat(downstream.stream(), upstream.stream()).anyMatch(TableSubscription::tied)),
                doubt,
                downstream,
                upstream,
                own.isEmpty() && relations.side1().kind() == Relation.RelationKind.PARTITIONED
                        ? entriesBelow(table.side1(), publications)
                        : own,
                new Pair<>(table.same() ? forward.publicationsOf(table.side1()) : List.of(), onward),
                downstream.stream()
                        .filter(each -> namedSubscriptions.stream()
                                .anyMatch(named ->
                                        named.id() == each.subscription().id()))
                        .flatMap(each -> each.gaps().stream())
                        .toList(),
                catalogs.map(ReplicationCatalog::readsLsn),
                servers.side1().inRecovery());
    }

    private boolean mayBeFedIndirectly(Relation side2) {
        return !servers.map(ServerFacts::instance).same()
                && (side2.isTable()
                        ? catalogs.side2().replicaTriggers()
                        : side2.kind() != Relation.RelationKind.MATERIALIZED_VIEW);
    }

    /** A clone that was promoted keeps its identity, but one that then subscribed has other subscriptions. */
    private boolean arePhysicalCopies(Pair<TableName> table) {
        return table.same()
                && servers.map(ServerFacts::identity).same()
                && servers.either(ServerFacts::inRecovery)
                && catalogs.map(each -> each.subscriptions().stream()
                                .map(Subscription::id)
                                .toList())
                        .same();
    }

    private ReplicationMode mode(Pair<TableName> table, boolean physical, @Nullable SourceDoubt doubt, boolean tied) {
        if (options.asIs()) {
            return ReplicationMode.NONE;
        }
        if (doubt == null && (physical || tied)) {
            return physical ? ReplicationMode.STANDBY : ReplicationMode.SUBSCRIPTION;
        }
        if (options.settlesByTime().test(table.side1()) || doubt instanceof SourceDoubt.UnexplainedSlots) {
            return ReplicationMode.BY_TIME;
        }
        return doubt == null ? ReplicationMode.NONE : ReplicationMode.UNKNOWN_SOURCE;
    }

    private @Nullable SourceDoubt unreadableLsn() {
        return catalogs.both(ReplicationCatalog::readsLsn) ? null : new SourceDoubt.UnreadableLsn();
    }
}
