package io.pgcmp.replication;

import io.pgcmp.catalog.Relation;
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
 * @param binary whether values travel in their binary form, so that no text is printed or read
 * @param owner the role whose settings the apply worker has
 * @param senderRole the role whose settings its walsender on side 1 has; null if none is running there
 */
public record Subscription(
        String name,
        boolean enabled,
        @Nullable String slot,
        List<String> publications,
        Set<TableName> tables,
        boolean binary,
        String owner,
        @Nullable String senderRole) {
    /** On 13 a subscription's OID is readable only through {@code pg_stat_subscription}, which lists all databases. */
    private static final String QUERY = """
            SELECT s.subname, s.subenabled, %s AS is_binary, pg_get_userbyid(s.subowner) AS owner, s.subslotname, s.subpublications, ARRAY(
                     SELECT unnest(ARRAY[n.nspname::text, c.relname::text])
                     FROM pg_subscription_rel r JOIN pg_class c ON c.oid = r.srrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                     WHERE r.srsubid IN (SELECT subid FROM pg_stat_subscription WHERE subname = s.subname)) AS tables
            FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid
            WHERE d.datname = current_database() ORDER BY 1""";

    public static List<Subscription> read(Session session) {
        return session.query(QUERY.formatted(session.majorVersion() >= 14 ? "s.subbinary" : "false")).stream()
                .map(row -> new Subscription(
                        row.text("subname"),
                        row.flag("subenabled"),
                        row.optional("subslotname"),
                        row.list("subpublications"),
                        new HashSet<>(Relation.names(row.list("tables"))),
                        row.flag("is_binary"),
                        row.text("owner"),
                        null))
                .toList();
    }

    Subscription sentBy(@Nullable String role) {
        return new Subscription(name, enabled, slot, publications, tables, binary, owner, role);
    }
}
