package io.pgcmp.internal.replication;

import io.pgcmp.internal.sql.ResultRow;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A logical replication slot at one time. LSNs are bytes of WAL, or -1.
 *
 * @param senderRole the role of the walsender that holds it, if one does
 * @param lost whether the server has removed WAL that it needs
 */
record ReplicationSlot(
        String name,
        boolean active,

        long confirmedLsn,
        @Nullable String senderRole,
        boolean lost) {
    /** The slots of the session's database. */
    static final String QUERY = """
            SELECT slot_name, active,  wal_status = 'lost' AS lost,
                   coalesce(confirmed_flush_lsn - '0/0', -1) AS confirmed,
                   (SELECT pg_get_userbyid(usesysid) FROM pg_stat_get_activity(active_pid) WHERE active_pid IS NOT NULL) AS role
            FROM pg_replication_slots WHERE database = current_database()""";

    /** The server's names for the slots of table copies, from 14 on and before; pglogical's; and pgcmp's own. */
    private static final Pattern AUXILIARY =
            Pattern.compile("pg_\\d+_sync_\\d+_\\d+|.*_\\d+_sync_\\d+|pgl_.*_.*_.*_\\p{XDigit}{8}|pgcmp_.*");

    static Map<String, ReplicationSlot> byName(List<ResultRow> rows) {
        Map<String, ReplicationSlot> slots = new TreeMap<>();
        for (ResultRow row : rows) {
            String name = row.text("slot_name");
            slots.put(
                    name,
                    new ReplicationSlot(
                            name, row.flag("active"), row.number("confirmed"), row.optional("role"), row.flag("lost")));
        }
        return slots;
    }

    /** Whether something may be carrying changes to a replica through it. */
    boolean feedsReplica() {
        return !AUXILIARY.matcher(name).matches();
    }
}
