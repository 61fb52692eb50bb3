package io.pgcmp.replication;

import static java.util.stream.Collectors.joining;

import io.pgcmp.catalog.Column;
import io.pgcmp.model.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * How logical replication fills one table.
 *
 * @param subscriptions those of side 2 that take the table from side 1
 * @param entries what the publications in use say of it; none if it is not published
 * @param others the names of subscriptions that take it from somewhere else
 */
public record TableReplication(
        ReplicationMode mode, List<Subscription> subscriptions, List<Publisher.Entry> entries, List<String> others) {
    public static final TableReplication NONE =
            new TableReplication(ReplicationMode.NONE, List.of(), List.of(), List.of());

    /** Remarks for the table's result. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>();
        for (Subscription subscription : subscriptions()) {
            notes.add("subscription " + Sql.name(subscription.name()) + " replicates this table"
                    + (subscription.enabled() ? "" : ", but is disabled"));
        }
        if (!entries().isEmpty() && subscriptions().isEmpty()) {
            notes.add("the table is published, but no subscription on side 2 takes it from side 1");
        }
        if (!rowFilter().isEmpty()) {
            notes.add("only the published rows are compared: " + rowFilter());
        }
        if (!leftOut().isEmpty()) {
            notes.add("the publication leaves out " + String.join(" and ", leftOut())
                    + ", so differences may be intended");
        }
        others().forEach(name ->
                notes.add("side 2 takes this table from another publisher, through subscription " + Sql.name(name)));
        return notes;
    }

    /** What is wrong with the table's replication, whatever its rows. Each makes the table different. */
    public List<String> faults() {
        return List.of();
    }

    /** Before 18 a generated column is never sent, though 15 lists it. */
    public boolean sends(Column column, int publisherVersion) {
        return entries.isEmpty()
                || entries.stream()
                        .anyMatch(entry -> (!column.generated() || publisherVersion >= 18)
                                && (entry.columns() == null || entry.columns().contains(column.name())));
    }

    /** The filters ORed, as the server does it: one publication without a filter lifts them all. Empty if none. */
    public String rowFilter() {
        if (entries.isEmpty() || entries.stream().anyMatch(entry -> entry.rowFilter() == null)) {
            return "";
        }
        return entries.stream()
                .map(entry -> "(" + entry.rowFilter() + ")")
                .distinct()
                .collect(joining(" OR ", "(", ")"));
    }

    /** The kinds of change, such as {@code deletes}, that no publication sends. */
    public List<String> leftOut() {
        return entries.stream()
                .flatMap(entry -> entry.leftOut().stream())
                .distinct()
                .filter(change ->
                        entries.stream().allMatch(entry -> entry.leftOut().contains(change)))
                .toList();
    }
}
