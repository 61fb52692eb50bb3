package io.pgcmp.internal.replication;

import static io.pgcmp.internal.replication.TableSubscription.ArrivalRoute.INDIRECT;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.replication.TableSubscription.ArrivalRoute;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The subscriptions of one side, seen against the publications and slots of the other. */
final class ReplicationDirection {
    /** A subscription, and whether nothing speaks against the other side being its publisher. */
    private record CheckedSubscription(Subscription subscription, boolean tied, boolean enabled, boolean running) {
        TableSubscription indirect() {
            List<TableName> none = List.of();
            return new TableSubscription(
                    subscription, tied, List.of(), none, none, none, none, false, INDIRECT, enabled, running);
        }
    }

    private final Side from;
    private final Side to;
    private final Pair<TableHierarchy> families;
    private final PublishedTables publisher;
    private final List<CheckedSubscription> checked = new ArrayList<>();

    /**
     * Reads in the sessions' open transactions.
     *
     * @param from the side that publishes
     */
    ReplicationDirection(
            SessionPair sessions,
            Side from,
            Pair<ServerFacts> servers,
            Pair<ReplicationCatalog> catalogs,
            Pair<TableHierarchy> families) {
        this.from = from;
        this.families = families;
        to = from.other();
        ReplicationCatalog source = catalogs.get(from);
        List<Subscription> subscriptions = catalogs.get(to).subscriptions();
        publisher = new PublishedTables(sessions.get(from), source);

        // In this order, after the slots: then a worker's LSN must lie between its slot's and its publisher's.
        List<ApplyWorker> workers = ApplyWorker.read(sessions.get(to), subscriptions);
        if (isAnyBehindItsSlot(subscriptions, workers, source)) {
            // A worker confirms an LSN a moment before it shows it.
            sessions.get(to).script("SELECT pg_sleep(0.1)");
            workers = ApplyWorker.read(sessions.get(to), subscriptions);
        }
        long written = subscriptions.isEmpty() || !source.readsLsn()
                ? Long.MAX_VALUE
                : sessions.get(from)
                        .one("SELECT " + ReplicationProgress.WRITTEN + " AS written")
                        .number("written");
        for (int i = 0; i < subscriptions.size(); i++) {
            Subscription subscription = subscriptions.get(i);
            ApplyWorker worker = workers.get(i);
            ReplicationSlot slot = source.slotOf(subscription);
            boolean tied;
            if (servers.get(from).inRecovery()) {
                // A standby has its primary's publications, but not its slots, which alone show pglogical's LSN.
                tied = subscription.isNative()
                        && source.offersAny(subscription.publications())
                        && source.subscriptions().stream()
                                .noneMatch(own -> own.publications().equals(subscription.publications()));
            } else {
                // A slot's name is unique in one cluster only, and often the same all along a chain.
                long received = worker.received();
                tied = slot != null && (received < 0 || (slot.confirmedLsn() <= received && received <= written));
            }
            boolean readable = subscription.isNative() || source.offersAny(subscription.publications());
            checked.add(new CheckedSubscription(
                    subscription.sentBy(tied && slot != null ? slot.senderRole() : null),
                    tied && readable,
                    worker.enabled(),
                    worker.running() && (worker.received() >= 0 || (slot != null && slot.active()))));
        }
    }

    private static boolean isAnyBehindItsSlot(
            List<Subscription> subscriptions, List<ApplyWorker> workers, ReplicationCatalog source) {
        return IntStream.range(0, workers.size()).anyMatch(i -> {
            ReplicationSlot slot = source.slotOf(subscriptions.get(i));
            long received = workers.get(i).received();
            return slot != null && received >= 0 && received < slot.confirmedLsn();
        });
    }

    PublishedTables publisher() {
        return publisher;
    }

    /** The names of the publications that send rows of the table. */
    List<String> publicationsOf(TableName table) {
        Set<String> names = new LinkedHashSet<>();
        for (TableName name : families.get(from).family(table)) {
            publisher.entries(name).forEach(entry -> names.add(entry.publication()));
        }
        return List.copyOf(names);
    }

    /** The slots of the subscriptions that are tied to the other side. */
    List<String> slots() {
        return checked.stream()
                .filter(CheckedSubscription::tied)
                .flatMap(each -> Stream.ofNullable(each.subscription.slot()))
                .toList();
    }

    /** The subscriptions that write to the table, may do so, or will once they are refreshed. */
    List<TableSubscription> subscriptionsTo(Pair<TableName> table) {
        List<TableSubscription> found = new ArrayList<>();
        for (CheckedSubscription each : checked) {
            // Beside a tied subscription, the other side's publications are only namesakes of an untied one's.
            boolean usesPublications = each.tied
                    || checked.stream()
                            .noneMatch(other ->
                                    other.tied && describe(other, table, true).isPresent());
            describe(each, table, usesPublications).ifPresent(found::add);
        }
        return List.copyOf(found);
    }

    /** Every subscription, for a table that none lists and that any may reach through another. */
    List<TableSubscription> indirectSubscriptions() {
        return checked.stream().map(CheckedSubscription::indirect).toList();
    }

    private Optional<TableSubscription> describe(
            CheckedSubscription state, Pair<TableName> table, boolean usesPublications) {
        Subscription subscription = state.subscription;
        boolean lists = subscription.isNative();
        Predicate<TableName> published = name -> usesPublications
                && !publisher.entries(name, subscription.publications()).isEmpty();
        Predicate<TableName> publishedAbove =
                name -> families.get(from).partitionedAncestors(name).stream().anyMatch(published);
        List<TableName> written = where(
                families.get(to).family(table.get(to)),
                name -> subscription.tables().contains(name) || (!lists && (!state.tied || published.test(name))));
        // The server sends a partition's rows as the topmost table above it that any of the publications lists.
        List<TableName> sent = where(families.get(from).family(table.get(to)), published.and(publishedAbove.negate()));
        if (written.isEmpty() && sent.isEmpty()) {
            return Optional.empty();
        }
        List<PublicationEntry> entries = new ArrayList<>();
        sent.forEach(name -> entries.addAll(publisher.entries(name, subscription.publications())));
        return Optional.of(new TableSubscription(
                subscription,
                state.tied && table.same(),
                table.same() ? entries : List.of(),
                written,
                where(sent, name -> lists && !subscription.tables().contains(name)),
                subscription.initializing() ? written : where(written, subscription.copying()::contains),
                where(written, name -> state.tied && !publishedAbove.test(name) && !published.test(name)),
                families.get(from).family(table.get(from)).stream()
                        .allMatch(name -> families.get(from).isPartitioned(name)
                                || published.or(publishedAbove).test(name)),
                route(table.get(to), written),
                state.enabled,
                state.running));
    }

    private static List<TableName> where(List<TableName> tables, Predicate<TableName> test) {
        return tables.stream().filter(test).toList();
    }

    private ArrivalRoute route(TableName table, List<TableName> written) {
        if (written.isEmpty()) {
            return ArrivalRoute.DIVERTED;
        }
        return Collections.disjoint(families.get(to).partitionedAncestors(table), written)
                ? ArrivalRoute.DIRECT
                : ArrivalRoute.THROUGH_ROOT;
    }
}
