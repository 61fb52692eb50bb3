package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Cuts a table at the bounds of side 1's partitions, so that each range reads its own partitions and no index. That takes
 * both sides to be partitioned by range on one column of the key, or on any column of a table without a key.
 */
public final class PartitionCutter {
    private static final String COLUMN = """
            SELECT attname FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0]
            WHERE partrelid = %d AND partstrat = 'r' AND partnatts = 1""";

    /** A bound prints as a literal, with or without quotes. The partitions without a lower one come first. */
    private static final String PARTITIONS = """
            SELECT %1$s AS lowest, 0::int8 AS bytes%2$s WHERE false
            UNION ALL
            SELECT coalesce(replace(bound[1], '''''', ''''), nullif(bound[2], 'MINVALUE'))::%3$s,
                   (SELECT sum(pg_relation_size(oid) + coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0))
                    FROM pg_class WHERE oid IN %4$s)::int8
            FROM pg_inherits part, regexp_match((SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE oid = part.inhrelid),
                                                '^FOR VALUES FROM \\((?:''((?:[^'']|'''')*)''|([^)]*))\\) TO ') bound
            WHERE inhparent = %5$d ORDER BY 1 NULLS FIRST""";

    private PartitionCutter() {}

    /** The column, if the table can be cut so. */
    public static Optional<ColumnPlan> column(SessionPair sessions, TablePlan plan) {
        Pair<List<String>> names = sessions.both(session ->
                session
                        .query(COLUMN.formatted(
                                plan.tables().get(session.side()).relation().oid()))
                        .stream()
                        .map(row -> row.text("attname"))
                        .toList());
        return plan.key().stream()
                .filter(column -> column.ordersAlike(plan.servers()))
                .filter(column -> Stream.of(Side.values())
                        .allMatch(side -> names.get(side)
                                .contains(column.columns().get(side).name())))
                .findFirst();
    }

    /**
     * Rising bounds between groups of partitions that hold about {@code bytesEach}. There are none if a single partition
     * has more than {@code maxBytes}.
     */
    public static List<List<String>> bounds(
            Session side1, TablePlan plan, ColumnPlan column, long bytesEach, long maxBytes) {
        List<List<String>> bounds = new ArrayList<>();
        long inGroup = 0;
        for (ResultRow partition : side1.query(PARTITIONS.formatted(
                KeyRange.columns(plan, List.of(column)),
                plan.from(Side.ONE),
                column.type(Side.ONE).sql(),
                TableReader.TREE.formatted("part.inhrelid"),
                plan.tables().side1().relation().oid()))) {
            long bytes = partition.number("bytes");
            if (bytes > maxBytes) {
                return List.of();
            }
            if (inGroup > 0 && bytes > 0 && inGroup + bytes > bytesEach && partition.optional("lowest") != null) {
                bounds.add(List.of(partition.text("lowest")));
                inGroup = 0;
            }
            inGroup += bytes;
        }
        return bounds;
    }
}
