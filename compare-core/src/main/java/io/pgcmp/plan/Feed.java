package io.pgcmp.plan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.catalog.Column;
import io.pgcmp.catalog.Publisher;
import io.pgcmp.catalog.Subscription;
import java.util.List;

/**
 * How logical replication fills one table.
 *
 * @param subscriptions those of side 2 that take the table from side 1
 * @param entries what the publications in use say of it; none if it is not published
 * @param others the names of subscriptions that take it from somewhere else
 */
public record Feed(List<Subscription> subscriptions, List<Publisher.Entry> entries, List<String> others) {
    public static final Feed NONE = new Feed(List.of(), List.of(), List.of());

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
