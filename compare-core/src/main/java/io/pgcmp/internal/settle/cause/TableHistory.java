package io.pgcmp.internal.settle.cause;

import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.replication.CommitLog;
import io.pgcmp.internal.sql.ResultRow;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which transactions of one side may have rewritten a table. ALTER TABLE gives every row that it rewrites its own
 * {@code xmin}, which says nothing of who wrote the values.
 *
 * @param hasNewFiles false if it still has the files that it was created with, which are named by OID
 * @param created the transaction that created it, or a later one
 * @param nextId the server's next transaction ID when this was read
 * @param columnsAge how many IDs before that a column was last added or altered
 * @param relationsChanged those that last changed the table, a partition or an index
 * @param clock the server's time when this was read
 */
record TableHistory(
        boolean hasNewFiles, long created, long nextId, long columnsAge, Set<Long> relationsChanged, Instant clock) {
    private static final String QUERY = """
            SELECT EXISTS (SELECT FROM pg_class WHERE oid IN %2$s AND relfilenode NOT IN (0, oid)) AS new_files,
                   (SELECT xmin::text FROM pg_attribute WHERE attrelid = %1$d AND attname = 'ctid') AS created, %4$s AS next_id,
                   (SELECT min(%5$s) FROM pg_attribute WHERE attrelid = %1$d) AS columns_age,
                   ARRAY(SELECT DISTINCT xmin::text FROM pg_class WHERE oid = ANY (ARRAY(
                           SELECT oid FROM %2$s tables UNION ALL SELECT indexrelid FROM pg_index WHERE indrelid IN %2$s))) AS relations_changed,
                   %3$s AS clock""";

    static String query(long table) {
        return QUERY.formatted(
                table,
                TableReader.TREE.formatted(table),
                CommitLog.microseconds("clock_timestamp()"),
                CommitLog.NEXT_ID,
                CommitLog.age("xmin::text::int8"));
    }

    static TableHistory of(ResultRow row) {
        return new TableHistory(
                row.flag("new_files"),
                row.numberOr("created", RowWriters.FIRST_NORMAL_ID),
                row.number("next_id"),
                row.numberOr("columns_age", 0),
                row.list("relations_changed").stream().map(Long::valueOf).collect(Collectors.toSet()),
                CommitLog.time(row.text("clock")));
    }

    /** Any earlier one may have, since a later change to a column hides which it was. */
    boolean mayHaveRewritten(long transaction) {
        return hasNewFiles && (columnsChangedSince(transaction) || relationsChanged.contains(transaction));
    }

    /** A column that is added with a default changes rows without rewriting them. */
    boolean columnsChangedSince(long transaction) {
        return ((nextId - transaction) & 0xFFFF_FFFFL) >= columnsAge;
    }
}
