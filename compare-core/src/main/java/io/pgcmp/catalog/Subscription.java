package io.pgcmp.catalog;

import io.pgcmp.connect.Session;
import io.pgcmp.model.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A subscription of this database.
 *
 * @param tables the tables that it writes to
 */
public record Subscription(
        String name, boolean enabled, @Nullable String slot, List<String> publications, Set<TableName> tables) {
    /** On 13 a subscription's OID is readable only through {@code pg_stat_subscription}, which lists all databases. */
    private static final String QUERY = """
            SELECT s.subname, s.subenabled, s.subslotname, s.subpublications, ARRAY(
                     SELECT unnest(ARRAY[n.nspname::text, c.relname::text])
                     FROM pg_subscription_rel r JOIN pg_class c ON c.oid = r.srrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                     WHERE r.srsubid IN (SELECT subid FROM pg_stat_subscription WHERE subname = s.subname)) AS tables
            FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid
            WHERE d.datname = current_database() ORDER BY 1""";

    public static List<Subscription> read(Session session) {
        return session.query(QUERY).stream()
                .map(row -> new Subscription(
                        row.text("subname"),
                        row.flag("subenabled"),
                        row.optional("subslotname"),
                        row.list("subpublications"),
                        new HashSet<>(Relation.names(row.list("tables")))))
                .toList();
    }
}
