package io.pgcmp.internal.replication;

import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.PgcmpException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one database says of its own part in replication.
 *
 * @param publications its publications, and its replication sets
 * @param slots its logical slots, by name
 * @param readsLsn false where the WAL functions are refused, as on Aurora
 * @param foreignOrigins whether its cluster has a replication origin that is no subscription's
 * @param replicaTriggers whether it has a trigger that fires for an apply worker
 */
public record ReplicationCatalog(
        List<Subscription> subscriptions,
        List<PublicationNames> publications,
        Map<String, ReplicationSlot> slots,
        boolean readsLsn,
        boolean foreignOrigins,
        boolean replicaTriggers) {

    /** An extension is known by its catalog of subscriptions too, in case it was installed under another name. */
    private static final String QUERY =
            """
            SELECT ARRAY(SELECT pubname::text FROM pg_publication) AS names,
                   ARRAY(SELECT extname::text FROM pg_extension WHERE extname = ANY (%1$s)
                         UNION SELECT nspname::text FROM pg_namespace n JOIN pg_class ON relnamespace = n.oid
                         WHERE nspname = ANY (%1$s) AND relname = 'subscription') AS extensions,
                   (SELECT count(*) FROM pg_namespace n JOIN pg_class c ON relnamespace = n.oid
                    WHERE nspname = 'pglogical' AND relname = ANY (%2$s::name[])
                      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')) AS readable,
                   EXISTS (SELECT FROM pg_replication_origin WHERE roname !~ '^(pg_[0-9_]+$|pgl_)') AS foreign_origins,
                   EXISTS (SELECT FROM pg_trigger WHERE tgenabled IN ('A', 'R') AND NOT tgisinternal) AS replica_triggers""".formatted("'{pglogical,spock,bdr}'::name[]", Sql.array(PglogicalCatalog.CATALOGS));

    /** Reads in the session's open transaction. */
    public static ReplicationCatalog read(Session session) {
        List<List<ResultRow>> results = session.script(
                String.join("; ", QUERY, Subscription.query(session.majorVersion()), ReplicationSlot.QUERY));
        ResultRow database = results.get(0).get(0);
        List<Subscription> subscriptions = new ArrayList<>();
        List<PublicationNames> publications = new ArrayList<>();
        results.get(1).forEach(row -> subscriptions.add(Subscription.of(Engine.NATIVE, row)));
        publications.add(new PublicationNames(Engine.NATIVE, database.list("names")));
        for (String extension : database.list("extensions")) {
            if (extension.equals("pglogical") && database.number("readable") == PglogicalCatalog.CATALOGS.size()) {
                session.query(PglogicalCatalog.SUBSCRIPTIONS)
                        .forEach(row -> subscriptions.add(Subscription.of(Engine.PGLOGICAL, row)));
                List<String> sets = session.one(PglogicalCatalog.SETS).list("names");
                publications.add(new PublicationNames(Engine.PGLOGICAL, sets));
            } else {
                subscriptions.add(Subscription.opaque(extension));
            }
        }
        return new ReplicationCatalog(
                subscriptions,
                publications,
                ReplicationSlot.byName(results.get(2)),
                readsLsn(session),
                database.flag("foreign_origins"),
                database.flag("replica_triggers"));
    }

    /** It is tried, since a server can refuse a function that the role has the right to call. */
    private static boolean readsLsn(Session session) {
        try {
            session.script("SAVEPOINT probe; SELECT " + ReplicationProgress.WRITTEN + "; RELEASE probe");
            return true;
        } catch (PgcmpException refused) {
            if (!SqlStates.refused(refused)) {
                throw refused;
            }
            session.script("ROLLBACK TO probe; RELEASE probe");
            return false;
        }
    }

    /** Whether the database neither subscribes nor publishes. */
    public boolean isEmpty() {
        return subscriptions.isEmpty()
                && publications.stream().allMatch(each -> each.names().isEmpty());
    }

    /** This database's slot of the name that another's subscription uses. */
    @Nullable
    ReplicationSlot slotOf(Subscription subscription) {
        return subscription.slot() == null ? null : slots.get(subscription.slot());
    }

    boolean offersAny(PublicationNames wanted) {
        return publications.stream()
                .anyMatch(own -> own.engine() == wanted.engine() && !Collections.disjoint(own.names(), wanted.names()));
    }
}
