package io.pgcmp.internal.plan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Cuts a table whose key is {@linkplain TablePlan#ordered ordered} into ranges of about equal size on side 1. */
public final class KeyRangeCutter {
    private static final int SAMPLED_PAGES = 300;

    /**
     * The first branch lends the bounds the column's collation, under which they are sorted again. A histogram that
     * is stale, or that leaves out much of the table as common values, would cut unevenly.
     */
    private static final String HISTOGRAM = """
            SELECT %1$s AS b0%2$s WHERE false
            UNION SELECT bound::%3$s FROM pg_stats, unnest(histogram_bounds::text::text[]) bound
            WHERE schemaname = %4$s AND tablename = %5$s AND attname = %6$s AND inherited = %7$s
              AND coalesce((SELECT sum(share) FROM unnest(most_common_freqs) share), 0) < 0.2
              AND pg_stat_get_mod_since_analyze(%8$s) < %9$s
            ORDER BY 1""";

    private KeyRangeCutter() {}

    /** At most {@code pieces} ranges that together hold every possible key once. */
    public static List<KeyRange> of(Session side1, TablePlan plan, int pieces) {
        if (pieces <= 1) {
            return List.of(KeyRange.ALL);
        }
        List<List<String>> keys = read(side1, histogram(plan), 1);
        if (keys.size() < Math.min(pieces, 100)) {
            keys = read(side1, sample(plan), plan.key().size());
        }
        Set<List<String>> bounds = new LinkedHashSet<>();
        for (int i = 1; i < pieces && !keys.isEmpty(); i++) {
            bounds.add(keys.get((int) ((long) i * keys.size() / pieces)));
        }
        return KeyRange.around(List.copyOf(bounds));
    }

    private static String histogram(TablePlan plan) {
        Table table = plan.tables().side1();
        ColumnPlan leading = plan.key().get(0);
        return HISTOGRAM.formatted(
                KeyRange.columns(plan, 1),
                plan.from(Side.ONE),
                leading.type(Side.ONE).sql(),
                Sql.literal(table.name().schema()),
                Sql.literal(table.name().name()),
                Sql.literal(leading.name()),
                table.relation().kind() == Relation.RelationKind.PARTITIONED,
                table.relation().oid(),
                table.size().rows() / 2);
    }

    private static String sample(TablePlan plan) {
        long heapBytes = Math.max(1, plan.tables().side1().size().heapBytes());
        double percent = Math.min(100, 100.0 * SAMPLED_PAGES * 8192 / heapBytes);
        String key = KeyRange.columns(plan, plan.key().size());
        String names =
                IntStream.range(0, plan.key().size()).mapToObj(i -> "b" + i).collect(joining(", "));
        return "SELECT * FROM (SELECT " + key + plan.from(Side.ONE) + " TABLESAMPLE SYSTEM (" + percent
                + ") ORDER BY random() LIMIT 2000) sample(" + names + ") ORDER BY " + names;
    }

    private static List<List<String>> read(Session session, String sql, int columns) {
        return session.query(sql).stream()
                .map(row -> IntStream.range(0, columns)
                        .mapToObj(i -> row.text("b" + i))
                        .toList())
                .toList();
    }
}
