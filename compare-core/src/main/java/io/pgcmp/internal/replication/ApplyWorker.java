package io.pgcmp.internal.replication;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import java.util.List;

/**
 * A subscription's apply worker at one time. LSNs are its publisher's, as bytes of WAL, or -1 where it shows none.
 *
 * @param copying whether a worker is making the first copy of the table that was asked about
 * @param received no change that it has applied lies beyond this
 */
record ApplyWorker(boolean enabled, boolean running, boolean copying, long applied, long received) {
    /** {@code latest_end_lsn} means applied, where {@code received_lsn} is set before applying. */
    private static final String QUERY = """
            SELECT (SELECT subenabled FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid
                    WHERE subname = %s AND datname = current_database()) AS enabled,
                   bool_or(pid IS NOT NULL AND relid IS NULL) AS running, bool_or(%s) AS copying,
                   coalesce(max(latest_end_lsn - '0/0') FILTER (WHERE relid IS NULL), -1) AS applied,
                   coalesce(max(received_lsn - '0/0'), -1) AS received
            FROM pg_stat_subscription WHERE subid = %d""";

    private static final String UNKNOWN =
            "SELECT true AS enabled, false AS running, false AS copying, -1 AS applied, -1 AS received";

    /** One row. {@code ofTable} is a condition on {@code relid}. */
    static String query(Subscription subscription, String ofTable) {
        return switch (subscription.engine()) {
            case NATIVE -> QUERY.formatted(Sql.literal(subscription.name()), ofTable, subscription.id());
            case PGLOGICAL -> PglogicalCatalog.WORKER.formatted(subscription.id());
            case OPAQUE -> UNKNOWN;
        };
    }

    static ApplyWorker of(List<ResultRow> result) {
        ResultRow row = result.get(0);
        return new ApplyWorker(
                row.flag("enabled"),
                row.flag("running"),
                row.flag("copying"),
                row.number("applied"),
                row.number("received"));
    }

    /** One for each subscription, in one round trip. */
    static List<ApplyWorker> read(Session session, List<Subscription> subscriptions) {
        String sql = subscriptions.stream().map(each -> query(each, "false")).collect(joining("; "));
        return sql.isEmpty()
                ? List.of()
                : session.script(sql).stream().map(ApplyWorker::of).toList();
    }
}
