package io.pgcmp.internal.replication;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.replication.TableSubscription.ArrivalRoute;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of how one table is replicated.
 *
 * @param doubt null where it is known what feeds the table, or that nothing does
 * @param downstream side 2's subscriptions that concern it
 * @param upstream side 1's
 * @param entries what the publications in use say of it; none if all its rows and columns are compared
 * @param publications the names of those that send it, on each side
 * @param faults where a subscription that the user named does not replicate it. Each makes the table different
 * @param readsLsn whether each side tells its LSN
 */
public record TableReplication(
        ReplicationMode mode,
        @Nullable SourceDoubt doubt,
        List<TableSubscription> downstream,
        List<TableSubscription> upstream,
        List<PublicationEntry> entries,
        Pair<List<String>> publications,
        List<Finding> faults,
        Pair<Boolean> readsLsn,
        boolean side1InRecovery) {
    public static final TableReplication NONE = new TableReplication(
            ReplicationMode.NONE,
            null,
            List.of(),
            List.of(),
            List.of(),
            new Pair<>(List.of(), List.of()),
            List.of(),
            new Pair<>(false, false),
            false);

    /** Those that are tied to side 1. If there are none, any of the others may lead back to it. */
    static List<TableSubscription> sources(List<TableSubscription> downstream) {
        List<TableSubscription> tied =
                downstream.stream().filter(TableSubscription::tied).toList();
        return tied.isEmpty() ? downstream : tied;
    }

    /** The subscriptions through which side 1's rows arrive, or may. */
    public List<Subscription> subscriptions() {
        return sources(directSubscriptions()).stream()
                .map(TableSubscription::subscription)
                .filter(each -> !each.isOpaque())
                .toList();
    }

    /** Side 2's subscriptions that list the table, or are sent it. */
    public List<TableSubscription> directSubscriptions() {
        return downstream.stream()
                .filter(each -> each.route() != ArrivalRoute.INDIRECT)
                .toList();
    }

    /** Whether subscriptions carry the table between the sides, and all of them are disabled. */
    public boolean isDisabled() {
        List<TableSubscription> carriers = Stream.concat(
                        sources(downstream).stream(), upstream.stream().filter(TableSubscription::tied))
                .toList();
        return !carriers.isEmpty() && carriers.stream().noneMatch(TableSubscription::enabled);
    }

    /** Whether side 2's writes may be on their way to side 1. */
    public boolean twoWay() {
        return upstream.stream().anyMatch(TableSubscription::tied) || (doubt != null && doubt.twoWay());
    }

    /** Before 18 a generated column is never sent, though 15 lists it. */
    public boolean sends(Column column, int publisherVersion) {
        return entries.isEmpty()
                || entries.stream()
                        .anyMatch(entry -> (!column.generated() || publisherVersion >= 18)
                                && (entry.columns() == null || entry.columns().contains(column.name())));
    }

    /** The condition for the rows that belong on side 2; empty if all do. */
    public String rowFilter() {
        Set<@Nullable String> filters = belonging(entries);
        return filters.isEmpty() || filters.contains(null)
                ? ""
                : filters.stream().map(filter -> "(" + filter + ")").collect(joining(" OR ", "(", ")"));
    }

    /** The kinds of change, such as {@code deletes}, that these entries do not send for every row that belongs. */
    public static List<String> leftOut(List<PublicationEntry> entries) {
        Collection<List<PublicationEntry>> byTable =
                entries.stream().collect(groupingBy(PublicationEntry::table)).values();
        return PublishedTables.CHANGES.stream()
                .filter(change -> byTable.stream().anyMatch(table -> {
                    Set<@Nullable String> sent = filters(table, change);
                    boolean all = sent.contains(null) || (change.equals("truncates") && !sent.isEmpty());
                    return !all && !sent.containsAll(belonging(table));
                }))
                .toList();
    }

    /** What is wrong with the table's replication, or keeps it from being compared in full. */
    public List<Finding> findings() {
        Set<@Nullable String> belonging = belonging(entries);
        if (belonging.contains(null) || belonging.containsAll(filters(entries, "updates"))) {
            return faults;
        }
        Finding uncompared = Finding.undecided(
                Finding.ObjectKind.REPLICATION,
                entries.get(0).table().toString(),
                "updates are published for more rows than inserts are; those further rows may be on side 2 or not, and are not compared",
                "Compare them with --publication and the publication that sends the updates.");
        return Stream.concat(faults.stream(), Stream.of(uncompared)).toList();
    }

    /** A row belongs if its insert is sent. Where no inserts are, the first copy went by every filter. */
    private static Set<@Nullable String> belonging(List<PublicationEntry> entries) {
        Set<@Nullable String> inserted = filters(entries, "inserts");
        return inserted.isEmpty() ? filters(entries, "") : inserted;
    }

    /** The server ORs the filters of each kind of change apart. Null stands for a publication without a filter. */
    private static Set<@Nullable String> filters(List<PublicationEntry> entries, String change) {
        Set<@Nullable String> filters = new LinkedHashSet<>();
        for (PublicationEntry entry : entries) {
            if (!entry.leftOut().contains(change)) {
                filters.add(entry.rowFilter());
            }
        }
        return filters;
    }

    /** Remarks for the table's result. */
    public List<Note> notes() {
        List<Note> notes = new ArrayList<>();
        for (TableSubscription each : directSubscriptions()) {
            each.gaps().stream()
                    .filter(gap -> !faults.contains(gap))
                    .forEach(gap -> notes.add(Note.Code.REPLICATION_GAP.note(gap.describe())));
            if (each.tied() && each.gaps().isEmpty()) {
                Note.Code code = each.enabled() ? Note.Code.REPLICATED : Note.Code.REPLICATION_GAP;
                notes.add(code.note(
                        each.subscription() + " replicates this table" + (each.enabled() ? "" : ", but is disabled")));
            } else if (!each.tied() && !sources(downstream).contains(each)) {
                notes.add(Note.Code.REPLICATED.note(
                        "side 2 may also take this table from another publisher, through " + each.subscription()));
            }
        }

        upstream.stream()
                .filter(TableSubscription::tied)
                .forEach(each -> notes.add(Note.Code.REPLICATED.note(
                        "side 1 takes this table from side 2, through " + each.subscription())));
        if (doubt != null && mode != ReplicationMode.NONE) {
            notes.add(Note.Code.UNKNOWN_SOURCE.note(doubt.cause()));
        }
        if (entries.isEmpty()) {
            return notes;
        }
        if (directSubscriptions().isEmpty()) {
            notes.add(Note.Code.REPLICATION_GAP.note(
                    "the table is published, but no subscription on side 2 takes it from side 1"));
        }
        if (!rowFilter().isEmpty()) {
            notes.add(Note.Code.ROW_FILTER.note("only the published rows are compared: " + rowFilter()));
        }
        if (!leftOut(entries).isEmpty()) {
            notes.add(Note.Code.REPLICATION_GAP.note("the publication leaves out "
                    + String.join(" and ", leftOut(entries)) + ", so differences may be intended"));
        }
        return notes;
    }
}
