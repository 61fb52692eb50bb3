package io.pgcmp.internal.scan.digest;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Finds rows by a condition on their key, reading the key's index in place of the heap. The server still fetches each row
 * whose page has changed since the last vacuum, so a sample first shows whether there are few of those.
 */
final class KeyIndexScan {
    /** About how much of an index a row takes. */
    static final long BYTES_A_ROW = 40;

    private static final int SAMPLE_ROWS = 2000;
    private static final int MAX_FOUND_ROWS = 250_000;
    private static final String CACHE = "SELECT pg_size_bytes(current_setting('effective_cache_size')) AS bytes";
    private static final Pattern HEAP_FETCHES = Pattern.compile("<Heap-Fetches>(\\d+)");

    /** For narrow rows the planner would take the heap. The digest's other queries must not read an index alone. */
    private static final String BY_INDEX = """
            SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_indexonlyscan = on; %s; \
            SET LOCAL enable_seqscan = DEFAULT; SET LOCAL enable_bitmapscan = DEFAULT; SET LOCAL enable_indexonlyscan = off""";

    private static final String FIND = """
            SELECT ARRAY(SELECT found.ctid::text FROM (SELECT %s LIMIT %d) pgcmp_keys,
                         LATERAL (SELECT ctid%s WHERE %s OFFSET 0) found) AS ctids""";

    private final Slice slice;
    private final TablePlan plan;

    KeyIndexScan(Slice slice) {
        this.slice = slice;
        plan = slice.plan();
    }

    /** Whether each side has an index on just the key, whose types the role may name, and rows with a {@code ctid}. */
    static boolean isPossible(TablePlan plan) {
        return plan.tables()
                        .both(table -> table.physical() && index(plan, table).isPresent())
                && plan.key().stream().allMatch(column -> column.types().both(DataType::nameable));
    }

    private static Optional<Table.UniqueKey> index(TablePlan plan, Table table) {
        return table.uniqueKeys().stream()
                .filter(index -> index.ordinary()
                        && index.searchable()
                        && Set.copyOf(index.columns())
                                .equals(Set.copyOf(plan.layout().key())))
                .findFirst();
    }

    /**
     * Whether at most a tenth of the index's first rows send the server to the heap. Their pages must also fit into the cache,
     * since each is visited once for each of its rows, and at random.
     */
    boolean sparesHeap(Session session) {
        String keys = columns(session.side()).stream().map(Column::sql).collect(joining(", "));
        String sample = "EXPLAIN (ANALYZE, TIMING OFF, FORMAT XML) SELECT %s%s%s ORDER BY %1$s LIMIT %d"
                .formatted(keys, plan.from(session.side()), Sql.where(slice.condition(session.side())), SAMPLE_ROWS);
        LongSummaryStatistics fetches = HEAP_FETCHES
                .matcher(session.one(BY_INDEX.formatted(sample)).text("QUERY PLAN"))
                .results()
                .mapToLong(count -> Long.parseLong(count.group(1)))
                .summaryStatistics();
        double share = (double) fetches.getSum() / SAMPLE_ROWS;
        return fetches.getCount() > 0
                && share <= 0.1
                && (share == 0
                        || share * (double) plan.size().heapBytes()
                                <= (double) session.one(CACHE).number("bytes"));
    }

    /** The same condition, narrowed to the {@code ctid}s of the rows that the index finds for it. */
    String locate(Session session, String condition) {
        Side side = session.side();
        List<Column> columns = columns(side);
        StringJoiner keys = new StringJoiner(", ");
        StringJoiner sameKey = new StringJoiner(" AND ");
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            keys.add(column.sql() + " AS k" + i);
            sameKey.add(column.type()
                    .equal(
                            column.sql(),
                            "pgcmp_keys.k" + i + "::" + column.type().sql()));
        }
        String wanted = keys + plan.from(side) + Sql.where(slice.condition(side), condition);
        List<String> ctids = session.one(
                        BY_INDEX.formatted(FIND.formatted(wanted, MAX_FOUND_ROWS, plan.from(side), sameKey)))
                .list("ctids");
        return Sql.and("ctid = ANY (" + Sql.array(ctids) + "::tid[])", condition);
    }

    private List<Column> columns(Side side) {
        Table table = plan.tables().get(side);
        return index(plan, table).orElseThrow().columns().stream()
                .map(name -> table.column(name).orElseThrow())
                .toList();
    }
}
