package io.pgcmp.internal.replication;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import java.util.List;
import java.util.stream.Stream;

/** The queries of pglogical's catalogs. They give the same columns as those of the server's own. */
final class PglogicalCatalog {
    /** The tables of schema {@code pglogical} that are read. Unlike the server's catalogs they are not public. */
    static final List<String> CATALOGS =
            List.of("subscription", "local_sync_status", "local_node", "replication_set", "replication_set_table");

    /** Status {@code y} is like the server's {@code s}. A row without a table stands for the first synchronization. */
    static final String SUBSCRIPTIONS = """
            SELECT sub_id AS id, sub_name AS name, sub_slot_name AS slot, sub_replication_sets AS publications,
                   ARRAY(SELECT unnest(ARRAY[sync_nspname::text, sync_relname::text]) FROM pglogical.local_sync_status
                         JOIN pg_namespace n ON nspname = sync_nspname JOIN pg_class ON relnamespace = n.oid AND relname = sync_relname
                         WHERE sync_subid = sub_id) AS tables,
                   ARRAY(SELECT unnest(ARRAY[sync_nspname::text, sync_relname::text]) FROM pglogical.local_sync_status
                         WHERE sync_subid = sub_id AND sync_relname IS NOT NULL AND sync_status NOT IN ('r', 'y')) AS copying,
                   EXISTS (SELECT FROM pglogical.local_sync_status
                           WHERE sync_subid = sub_id AND sync_relname IS NULL AND sync_status <> 'r') AS initializing,
                   'all' = ANY (sub_forward_origins) AS forwards, NOT sub_force_text_transfer AS is_binary,
                   pg_get_userbyid(10) AS owner
            FROM pglogical.subscription WHERE sub_target IN (SELECT node_id FROM pglogical.local_node) ORDER BY 2""";

    static final String SETS = """
            SELECT ARRAY(SELECT set_name::text FROM pglogical.replication_set
                         JOIN pglogical.local_node ON node_id = set_nodeid) AS names""";

    static final String ENTRIES = """
            SELECT set_name AS pubname, nspname AS schemaname, relname AS tablename, set_att_list AS attnames,
                   pg_get_expr(set_row_filter, set_reloid) AS rowfilter,
                   set_row_filter IS NOT NULL OR set_att_list IS NOT NULL AS restricted,
                   replicate_insert AS inserts, replicate_update AS updates, replicate_delete AS deletes,
                   replicate_truncate AS truncates
            FROM pglogical.replication_set JOIN pglogical.local_node ON node_id = set_nodeid
            JOIN pglogical.replication_set_table USING (set_id)
            JOIN pg_class c ON c.oid = set_reloid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE set_name = ANY (%s::name[])""";

    /** Its workers show their LSNs to superusers only, but their application names to all. */
    static final String WORKER = """
            SELECT (SELECT sub_enabled FROM pglogical.subscription WHERE sub_id = %1$d) AS enabled,
                   bool_or(application_name LIKE 'pglogical apply %%') AS running,
                   bool_or(application_name LIKE 'pglogical sync %%') AS copying, -1 AS applied, -1 AS received
            FROM pg_stat_activity WHERE application_name LIKE concat('%% ', datid, ':%1$d') AND datname = current_database()""";

    private PglogicalCatalog() {}

    /** What lets the session's role read the {@link #CATALOGS}. Another table there holds the nodes' passwords. */
    static String grants(Session session) {
        String role = Sql.name(session.one("SELECT current_user::text AS role").text("role"));
        return "GRANT USAGE ON SCHEMA pglogical TO " + role + "; GRANT SELECT ON pglogical."
                + String.join(", pglogical.", CATALOGS) + " TO " + role;
    }

    /** Unlike publications, replication sets AND their row filters, and one without a filter or list lifts none. */
    static PublicationEntry combine(List<PublicationEntry> sets) {
        List<String> columns = sets.stream()
                .flatMap(set -> Stream.ofNullable(set.columns()).flatMap(List::stream))
                .toList();
        String filter =
                sets.stream().flatMap(set -> Stream.ofNullable(set.rowFilter())).collect(joining(") AND ("));
        return new PublicationEntry(
                Engine.PGLOGICAL,
                sets.get(0).publication(),
                sets.get(0).table(),
                columns.isEmpty() ? null : columns,
                filter.isEmpty() ? null : "(" + filter + ")",
                sets.stream().anyMatch(PublicationEntry::restricted),
                PublishedTables.CHANGES.stream()
                        .filter(change ->
                                sets.stream().allMatch(set -> set.leftOut().contains(change)))
                        .toList());
    }
}
