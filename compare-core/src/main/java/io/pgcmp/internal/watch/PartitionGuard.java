package io.pgcmp.internal.watch;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.text.Sql;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Tells each partitioned table which partitions a read of it may have seen. The catalogs alone do not show that:
 *
 * <ol>
 *   <li>Side 2 lacks row 7. A partition that holds it is attached.
 *   <li>We read both sides, and find them equal.
 *   <li>The partition is dropped before we read the catalogs, which are then as they were.
 * </ol>
 *
 * No partition can leave a table that a transaction has locked, so it is enough to ask just before each commit.
 */
record PartitionGuard(WatchedTables tables) {
    /** Like a query, and unlike {@code pg_inherits}, the function also shows what is newer than the snapshot. */
    private static final String QUERY = """
            SELECT relation, ARRAY(SELECT relid::oid::text FROM pg_catalog.pg_partition_tree(relation)) AS members
              FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid() AND relation = ANY (%s::oid[])""";

    void install(SessionPool sessionPool) {
        sessionPool.prepareWith(session -> session.beforeEachCommit(() -> report(session)));
    }

    private void report(Session session) {
        Map<Long, List<WatchedTable>> partitioned = tables.all().stream()
                .filter(table -> relation(table, session).isPartitioned())
                .collect(Collectors.groupingBy(table -> relation(table, session).oid()));
        if (partitioned.isEmpty()) {
            return;
        }
        for (ResultRow row : session.query(QUERY.formatted(Sql.array(List.copyOf(partitioned.keySet()))))) {
            List<Long> members = row.list("members").stream().map(Long::valueOf).toList();
            for (WatchedTable table : partitioned.getOrDefault(row.number("relation"), List.of())) {
                table.readWith(session.side(), members);
            }
        }
    }

    private static Relation relation(WatchedTable table, Session session) {
        return table.plan().tables().get(session.side()).relation();
    }
}
