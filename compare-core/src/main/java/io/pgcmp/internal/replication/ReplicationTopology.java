package io.pgcmp.internal.replication;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.NameSuggester;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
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
    private final Pair<List<String>> tiedSlots;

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
            Pair<TableHierarchy> families) {
        this.options = options;
        this.servers = servers;
        this.catalogs = catalogs;
        this.families = families;
        findNamed(sessions);
        forward = new ReplicationDirection(sessions, Side.ONE, servers, catalogs, families);
        backward = new ReplicationDirection(sessions, Side.TWO, servers, catalogs, families);
        tiedSlots = new Pair<>(forward.slots(), backward.slots());
    }

    private void findNamed(SessionPair sessions) {
        for (String typed : options.subscriptions()) {
            Subscription subscription = catalogs.side2().subscriptions().stream()
                    .filter(each -> !each.isOpaque()
                            && NameList.find(typed, List.of(each.name())).isPresent())
                    .min(Comparator.comparing(each -> !each.name().equals(typed)))
                    .orElseThrow(() -> absent("subscription", typed, sessions.side2()));
            PublicationNames publications = subscription.publications();
            if (!subscription.isNative() && !catalogs.side1().offersAny(publications)) {
                throw absent("replication set", String.join(", ", publications.names()), sessions.side1());
            }
            namedSubscriptions.add(subscription);
            namedPublications.add(publications);
        }
        for (String typed : options.publications()) {
            namedPublications.add(catalogs.side1().publications().stream()
                    .flatMap(offered -> NameList.find(typed, offered.names()).stream()
                            .map(name -> new PublicationNames(offered.engine(), List.of(name))))
                    .findFirst()
                    .orElseThrow(() -> absent("publication", typed, sessions.side1())));
        }
    }

    private PgcmpException absent(String kind, String typed, Session session) {
        Side side = session.side();
        if (catalogs.get(side).subscriptions().contains(Subscription.opaque("pglogical"))) {
            return new PgcmpException("the role can see no " + kind + " \"" + typed + "\" on " + side)
                    .hint("If it is pglogical's, then on " + side + ": " + PglogicalCatalog.grants(session))
                    .sqlState(SqlStates.INSUFFICIENT_PRIVILEGE);
        }
        List<String> known = side == Side.TWO
                ? catalogs.side2().subscriptions().stream()
                        .filter(each -> !each.isOpaque())
                        .map(Subscription::name)
                        .toList()
                : catalogs.side1().publications().stream()
                        .flatMap(each -> each.names().stream())
                        .toList();
        return new PgcmpException(kind + " \"" + typed + "\" does not exist on " + side)
                .hint(NameSuggester.hint(typed, known));
    }

    /** Those of {@code --subscription}. */
    public List<Subscription> namedSubscriptions() {
        return List.copyOf(namedSubscriptions);
    }

    /** The relations of each side, as they were read for the plan. */
    public Pair<TableHierarchy> families() {
        return families;
    }

    /** Side 1's slots that feed side 2. */
    public List<String> slots() {
        return tiedSlots.side1().stream()
                .filter(catalogs.side1().slots()::containsKey)
                .toList();
    }

    /** The tables that the named publications send, or that the named subscriptions list. */
    public Set<TableName> listedTables() {
        Set<TableName> listed = new TreeSet<>(forward.publisher().tables());
        listed.removeIf(table -> entries(table, namedPublications).isEmpty());
        namedSubscriptions.forEach(each -> listed.addAll(each.tables()));
        return listed;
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
                .flatMap(below -> entries(below.name(), publications).stream())
                .toList();
    }

    private List<PublicationEntry> entries(TableName table, List<PublicationNames> publications) {
        List<PublicationEntry> entries = new ArrayList<>();
        publications.forEach(each -> entries.addAll(forward.publisher().entries(table, each)));
        return entries;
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

    /** What carries the rows between two tables, some of whose columns may have other names on side 2. */
    public TableReplication of(Pair<Relation> relations, boolean renamesColumns) {
        Pair<TableName> table = relations.map(Relation::name);
        boolean physical = arePhysicalCopies(table);
        List<TableSubscription> downstream = physical ? List.of() : forward.subscriptionsTo(table);
        List<TableSubscription> upstream = physical ? List.of() : backward.subscriptionsTo(table);
        if (downstream.isEmpty() && !physical) {
            if (upstream.isEmpty() && mayBeFedIndirectly(Side.ONE, relations)) {
                upstream = backward.indirectSubscriptions().stream()
                        .filter(TableSubscription::tied)
                        .toList();
            }
            downstream = mayBeFedIndirectly(Side.TWO, relations) ? forward.indirectSubscriptions() : downstream;
        }
        List<String> onward = backward.publicationsOf(table.side2());
        DoubtFinder finder = new DoubtFinder(servers, catalogs, downstream, upstream, !onward.isEmpty(), tiedSlots);
        SourceDoubt doubt = finder.find(physical, renamesColumns).orElse(null);
        boolean tied = Stream.concat(downstream.stream(), upstream.stream()).anyMatch(TableSubscription::tied);
        List<PublicationNames> publications = publicationsInUse(table);
        List<PublicationEntry> entries = ownEntries(table.side1(), publications);
        if (entries.isEmpty() && relations.side1().isPartitioned()) {
            entries = entriesBelow(table.side1(), publications);
        }
        return new TableReplication(
                mode(table, physical, doubt, tied),
                doubt,
                downstream,
                upstream,
                entries,
                new Pair<>(table.same() ? forward.publicationsOf(table.side1()) : List.of(), onward),
                downstream.stream()
                        .filter(this::isNamed)
                        .flatMap(each -> each.gaps().stream())
                        .toList(),
                catalogs.map(ReplicationCatalog::readsLsn),
                servers.side1().inRecovery());
    }

    private boolean isNamed(TableSubscription found) {
        long id = found.subscription().id();
        return namedSubscriptions.stream().anyMatch(named -> named.id() == id);
    }

    private boolean mayBeFedIndirectly(Side side, Pair<Relation> relations) {
        Relation relation = relations.get(side);
        return !servers.map(ServerFacts::instance).same()
                && (relation.isTable()
                        ? catalogs.get(side).replicaTriggers()
                        : relation.kind() != Relation.RelationKind.MATERIALIZED_VIEW);
    }

    /** A clone that was promoted keeps its identity, but one that then subscribed has other subscriptions. */
    private boolean arePhysicalCopies(Pair<TableName> table) {
        Function<ReplicationCatalog, List<Long>> ids = catalog ->
                catalog.subscriptions().stream().map(Subscription::id).toList();
        return table.same()
                && servers.either(ServerFacts::inRecovery)
                && servers.map(ServerFacts::identity).same()
                && catalogs.map(ids).same();
    }

    private ReplicationMode mode(Pair<TableName> table, boolean physical, @Nullable SourceDoubt doubt, boolean tied) {
        if (options.asIs()) {
            return ReplicationMode.NONE;
        }
        if (doubt == null && (physical || tied)) {
            return physical ? ReplicationMode.STANDBY : ReplicationMode.SUBSCRIPTION;
        }
        if (options.settlesByTime().test(table.side1()) || (doubt != null && doubt.unexplained() != null)) {
            return ReplicationMode.BY_TIME;
        }
        return doubt == null ? ReplicationMode.NONE : ReplicationMode.UNKNOWN_SOURCE;
    }
}
