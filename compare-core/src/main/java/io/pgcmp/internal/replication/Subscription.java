package io.pgcmp.internal.replication;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A subscription of one database.
 *
 * @param id its OID, or pglogical's {@code sub_id}
 * @param tables those that {@code pg_subscription_rel} lists. pglogical lists those that it has copied, and applies whatever is sent
 * @param copying the tables whose first copy has not finished
 * @param initializing whether that is so for every table, as during pglogical's first synchronization
 * @param forwardsOrigins false if it leaves out the changes that reached the publisher by replication
 * @param binary whether values travel in their binary form, so that no text is printed or read
 * @param owner the role whose settings the apply worker has
 * @param senderRole the role whose settings its walsender on the publisher has; null if none is running there
 */
public record Subscription(
        long id,
        String name,
        @Nullable String slot,
        PublicationNames publications,
        Set<TableName> tables,
        Set<TableName> copying,
        boolean initializing,
        boolean forwardsOrigins,
        boolean binary,
        String owner,
        @Nullable String senderRole) {

    /** Before 14 a subscription's OID is readable only through {@code pg_stat_subscription}, which lists all databases. */
    private static final String ID_BEFORE_14 = """
            (SELECT coalesce(max(subid), 0) FROM pg_stat_subscription
             WHERE subname = s.subname AND subid IN (SELECT srsubid FROM pg_subscription_rel))""";

    private static final String TABLES = """
            ARRAY(SELECT unnest(ARRAY[n.nspname::text, c.relname::text])
                  FROM pg_subscription_rel JOIN pg_class c ON c.oid = srrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                  WHERE srsubid = id AND %s)""";

    /** In state {@code s} the copy is complete, and the apply worker has only yet to take note. */
    private static final String QUERY =
            """
            SELECT id, s.subname AS name, s.subslotname AS slot, s.subpublications AS publications,
                   %s AS tables, %s AS copying, false AS initializing,
                   %%s AS forwards, %%s AS is_binary, pg_get_userbyid(s.subowner) AS owner
            FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid, LATERAL (SELECT %%s) subscription(id)
            WHERE d.datname = current_database() ORDER BY 2""".formatted(TABLES.formatted("true"), TABLES.formatted("srsubstate NOT IN ('r', 's')"));

    static String query(int majorVersion) {
        return QUERY.formatted(
                majorVersion >= 16 ? "s.suborigin <> 'none'" : "true",
                majorVersion >= 14 ? "s.subbinary" : "false",
                majorVersion >= 14 ? "s.oid" : ID_BEFORE_14);
    }

    static Subscription of(Engine engine, ResultRow row) {
        return new Subscription(
                row.number("id"),
                row.text("name"),
                row.optional("slot"),
                new PublicationNames(engine, row.list("publications")),
                new HashSet<>(Relation.names(row.list("tables"))),
                new HashSet<>(Relation.names(row.list("copying"))),
                row.flag("initializing"),
                row.flag("forwards"),
                row.flag("is_binary"),
                row.text("owner"),
                null);
    }

    /** Stands for whatever subscriptions an extension may have. */
    static Subscription opaque(String extension) {
        PublicationNames unknown = new PublicationNames(Engine.OPAQUE, List.of());
        return new Subscription(0, extension, null, unknown, Set.of(), Set.of(), false, true, false, "", null);
    }

    Subscription sentBy(@Nullable String role) {
        return new Subscription(
                id, name, slot, publications, tables, copying, initializing, forwardsOrigins, binary, owner, role);
    }

    public Engine engine() {
        return publications.engine();
    }

    /** Whether it is the server's own, and not an extension's. */
    public boolean isNative() {
        return engine() == Engine.NATIVE;
    }

    boolean isOpaque() {
        return engine() == Engine.OPAQUE;
    }

    /** As messages name it. */
    @Override
    public String toString() {
        return (isOpaque() ? "extension " : "subscription ") + Sql.name(name);
    }
}
