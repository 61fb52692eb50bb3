package io.pgcmp.internal.plan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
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

    private static final String IN_KEY_ORDER = """
            SELECT coalesce(avg(abs(correlation)) > 0.7, %s) AS in_order
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            JOIN pg_stats ON schemaname = nspname AND tablename = relname AND NOT inherited
            WHERE c.oid IN %s AND attname = %s""";

    private KeyRangeCutter() {}

    /** At most {@code pieces} ranges that together hold every possible key once. */
    public static List<KeyRange> of(Session side1, TablePlan plan, int pieces) {
        return of(side1, plan, pieces, SAMPLED_PAGES, false);
    }

    /** The same for ranges that are kept for long, so that an even cut is worth a larger sample. */
    public static List<KeyRange> of(Session side1, TablePlan plan, int pieces, boolean alwaysSample) {
        return of(side1, plan, pieces, Math.max(SAMPLED_PAGES, 10 * pieces), alwaysSample || pieces > 100);
    }

    private static List<KeyRange> of(Session side1, TablePlan plan, int pieces, int pages, boolean alwaysSample) {
        if (pieces <= 1) {
            return List.of(KeyRange.ALL);
        }
        List<List<String>> keys = alwaysSample ? List.of() : read(side1, histogram(plan), 1);
        if (keys.size() < Math.min(pieces, 100)) {
            keys = read(side1, sample(plan, pages), plan.key().size());
        }
        Set<List<String>> bounds = new LinkedHashSet<>();
        for (int i = 1; i < pieces && !keys.isEmpty(); i++) {
            bounds.add(keys.get((int) ((long) i * keys.size() / pieces)));
        }
        return KeyRange.around(List.copyOf(bounds));
    }

    /** Whether side 1 stores its rows in about the order of the key. Without statistics, an integer is taken to be serial. */
    public static boolean heapFollowsKey(Session side1, TablePlan plan) {
        ColumnPlan leading = plan.key().get(0);
        String tree =
                TableReader.TREE.formatted(plan.tables().side1().relation().oid());
        return side1.one(IN_KEY_ORDER.formatted(leading.type(Side.ONE).isInteger(), tree, Sql.literal(leading.name())))
                .flag("in_order");
    }

    /**
     * For each of the bounds, how many of the {@code others} lie below it. Both lists are in rising order. Where one of
     * two bounds has fewer columns, it stands for the highest key that starts so, and the NULLs after it sort last.
     */
    public static int[] boundsBelow(
            Session side1,
            TablePlan plan,
            List<ColumnPlan> columns,
            List<List<String>> others,
            List<List<String>> bounds) {
        StringJoiner rows = new StringJoiner(", ");
        others.forEach(bound -> rows.add(row(columns, bound, 1)));
        bounds.forEach(bound -> rows.add(row(columns, bound, 0)));
        String order = IntStream.rangeClosed(1, columns.size() + 1)
                .mapToObj(Integer::toString)
                .collect(joining(", "));
        int[] below = new int[bounds.size()];
        int passed = 0;
        int next = 0;
        // The first branch lends the bounds the columns' collations.
        for (ResultRow row : side1.query("SELECT " + KeyRange.columns(plan, columns) + ", 0 AS \"is other\""
                + plan.from(Side.ONE) + " WHERE false UNION ALL VALUES " + rows + " ORDER BY " + order)) {
            if (row.number("is other") == 1) {
                passed++;
            } else {
                below[next++] = passed;
            }
        }
        return below;
    }

    private static String row(List<ColumnPlan> columns, List<String> bound, int mark) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> (i < bound.size() ? Sql.literal(bound.get(i)) : "NULL") + "::"
                        + columns.get(i).type(Side.ONE).sql())
                .collect(joining(", ", "(", ", " + mark + ")"));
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

    private static String sample(TablePlan plan, int pages) {
        long heapBytes = Math.max(1, plan.tables().side1().size().heapBytes());
        double percent = Math.min(100, 100.0 * pages * 8192 / heapBytes);
        String key = KeyRange.columns(plan, plan.key().size());
        String names =
                IntStream.range(0, plan.key().size()).mapToObj(i -> "b" + i).collect(joining(", "));
        return "SELECT * FROM (SELECT " + key + plan.from(Side.ONE) + " TABLESAMPLE SYSTEM (" + percent
                + ") ORDER BY random() LIMIT " + Math.max(2000, pages) + ") sample(" + names + ") ORDER BY " + names;
    }

    private static List<List<String>> read(Session session, String sql, int columns) {
        return session.query(sql).stream()
                .map(row -> IntStream.range(0, columns)
                        .mapToObj(i -> row.text("b" + i))
                        .toList())
                .toList();
    }
}
