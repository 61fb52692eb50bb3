package io.pgcmp.internal.replication;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.text.Sql;
import java.util.List;
import java.util.Objects;

/**
 * When some of side 2's subscriptions began to feed a table, as side 2's transaction IDs. They come from the
 * {@code xmin} of catalog rows.
 *
 * @param origins the names of their replication origins
 * @param created when the last of them was created
 * @param subscribed when the last of them took the table on, or finished its first copy
 * @param replicaTriggers whether the database has a trigger that fires for an apply worker
 */
public record SubscriptionHistory(List<String> origins, long created, long subscribed, boolean replicaTriggers) {
    private static final String QUERY = """
            SELECT ARRAY(SELECT roname FROM pg_replication_origin WHERE roname = ANY (%1$s::text[])) AS origins,
                   (SELECT max(xmin::text::int8) FROM pg_replication_origin WHERE roname = ANY (%1$s::text[])) AS created,
                   (SELECT max(xmin::text::int8) FROM pg_subscription_rel WHERE srsubid IN (%2$s)
                      AND (srrelid IN %3$s OR srrelid IN (SELECT pg_partition_ancestors(%4$d)))) AS subscribed,
                   EXISTS (SELECT FROM pg_trigger WHERE tgenabled IN ('A', 'R') AND NOT tgisinternal) AS replica_triggers""";

    /** One row, for at least one subscription. */
    public static String query(List<Subscription> subscriptions, long table) {
        return QUERY.formatted(
                Sql.array(
                        subscriptions.stream().map(SubscriptionHistory::origin).toList()),
                subscriptions.stream()
                        .map(each -> Sql.literal(Long.toString(each.id())))
                        .collect(joining(", ")),
                TableReader.TREE.formatted(table),
                table);
    }

    /** Without an origin, nothing counts as written after the subscriptions began. */
    public static SubscriptionHistory of(ResultRow row) {
        long created = row.numberOr("created", Long.MAX_VALUE);
        long subscribed = Math.max(created, row.numberOr("subscribed", 0));
        return new SubscriptionHistory(row.list("origins"), created, subscribed, row.flag("replica_triggers"));
    }

    /** pglogical names an origin after the slot. */
    private static String origin(Subscription subscription) {
        return subscription.isNative() ? "pg_" + subscription.id() : Objects.toString(subscription.slot(), "");
    }
}
