package io.pgcmp.internal.replication;

import io.pgcmp.internal.sql.ResultRow;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A logical replication slot at one time. LSNs are bytes of WAL, or -1.
 *
 * @param senderRole the role of the walsender that holds it, if one does
 * @param lost whether the server has removed WAL that it needs
 * @param auxiliary whether it serves the first copy of a table, or pgcmp, and so carries no changes to a replica
 */
record ReplicationSlot(
        String name,
        boolean active,

        long confirmedLsn,
        @Nullable String senderRole,
        boolean lost,
        boolean auxiliary) {
    /**
     * The slots of the session's database. The server names a copy's slot after its subscription and table, and before
     * 14 makes it temporary. pglogical adds the table's hash to the name of the subscription's slot. 12 has no {@code wal_status}.
     */
    static final String QUERY = """
            SELECT slot_name, active, to_jsonb(s) ->> 'wal_status' = 'lost' AS lost,
                   coalesce(confirmed_flush_lsn - '0/0', -1) AS confirmed,
                   (SELECT pg_get_userbyid(usesysid) FROM pg_stat_get_activity(active_pid) WHERE active_pid IS NOT NULL) AS role,
                   (plugin = 'pgoutput' AND slot_name ~ '^pg_[0-9]+_sync_[0-9]+_[0-9]+$')
                     OR (temporary AND slot_name ~ '^pgcmp_|_[0-9]+_sync_[0-9]+$')
                     OR (plugin ~ '^pglogical' AND slot_name ~ '_[0-9a-f]{8}$'
                         AND left(slot_name, -9) IN (SELECT slot_name FROM pg_replication_slots)) AS auxiliary
            FROM pg_replication_slots s WHERE database = current_database()""";

    static Map<String, ReplicationSlot> byName(List<ResultRow> rows) {
        Map<String, ReplicationSlot> slots = new TreeMap<>();
        for (ResultRow row : rows) {
            String name = row.text("slot_name");
            slots.put(
                    name,
                    new ReplicationSlot(
                            name,
                            row.flag("active"),
                            row.number("confirmed"),
                            row.optional("role"),
                            row.flag("lost"),
                            row.flag("auxiliary")));
        }
        return slots;
    }
}
