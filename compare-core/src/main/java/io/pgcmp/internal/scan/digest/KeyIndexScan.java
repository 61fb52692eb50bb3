package io.pgcmp.internal.scan.digest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.digest.CoarseSums.FoundRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Fetches rows by key, and finds keys by a condition, reading the key's index in place of the heap. The server still visits
 * each row whose page has changed since the last vacuum, so a sample first shows whether there are few of those.
 */
final class KeyIndexScan {
    /** About how much of an index a row takes. */
    static final long BYTES_A_ROW = 40;

    private static final int SAMPLE_ROWS = 2000;
    private static final int MAX_FOUND_ROWS = 250_000;
    private static final String CACHE = "SELECT pg_size_bytes(current_setting('effective_cache_size')) AS bytes";
    private static final Pattern HEAP_FETCHES = Pattern.compile("<Heap-Fetches>(\\d+)");

    /** For narrow rows the planner would take the heap. The digest's other queries must not read an index alone. */
    private static final String BY_INDEX =
            "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_indexonlyscan = on";

    private static final String AS_BEFORE =
            "SET LOCAL enable_seqscan = DEFAULT; SET LOCAL enable_bitmapscan = DEFAULT; SET LOCAL enable_indexonlyscan = off";

    /**
     * One key at a time, so that each is sought in its own partition only. The filters have a WHERE of their own: no index is taken
     * for it, and its cheap parts are tested first, as in a scan.
     */
    private static final String FETCH = """
            SELECT found.* FROM (%s LIMIT %d) pgcmp_keys,
              LATERAL (SELECT %s, %s::text%s WHERE %s AND (SELECT true%s) OFFSET 0) found""";

    private final Slice slice;
    private final TablePlan plan;

    KeyIndexScan(Slice slice) {
        this.slice = slice;
        plan = slice.plan();
    }

    /** Whether each side has an index on just the key, whose types the role may name. Any key but an integer needs {@code ctid}s too. */
    static boolean isPossible(TablePlan plan) {
        return plan.tables().both(table -> index(plan, table).isPresent())
                && (plan.layout().integerKey() || plan.tables().both(Table::physical))
                && plan.key().stream().allMatch(column -> column.types().both(DataType::nameable));
    }

    private static Optional<Table.UniqueKey> index(TablePlan plan, Table table) {
        return table.uniqueKeys().stream()
                .filter(index -> index.searchable()
                        && Set.copyOf(index.columns())
                                .equals(Set.copyOf(plan.layout().key())))
                .findFirst();
    }

    /**
     * Whether at most a tenth of the index's first rows send the server to the heap. Their pages must also fit into the cache,
     * since each is visited once for each of its rows, and at random.
     */
    boolean sparesHeap(Session session) {
        Table.UniqueKey index = index(plan, plan.tables().get(session.side())).orElseThrow();
        String keys = index.columns().stream().map(Sql::name).collect(joining(", "));
        // An order draws on every partition, but one that is not the index's would have the server read it all.
        String sample = "EXPLAIN (ANALYZE, TIMING OFF, FORMAT XML) SELECT %s%s%s%s LIMIT %d"
                .formatted(
                        keys,
                        plan.from(session.side()),
                        Sql.where(slice.condition(session.side())),
                        index.ordinary() ? " ORDER BY " + keys : "",
                        SAMPLE_ROWS);
        LongSummaryStatistics fetches = HEAP_FETCHES
                .matcher(session.one(String.join("; ", BY_INDEX, sample, AS_BEFORE))
                        .text("QUERY PLAN"))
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

    /** A query for the slice's keys that meet the condition. */
    String keysWhere(Side side, String condition) {
        List<Column> columns = columns(side);
        return IntStream.range(0, columns.size())
                        .mapToObj(i -> columns.get(i).sql() + " AS k" + i)
                        .collect(joining(", ", "SELECT ", plan.from(side)))
                + Sql.where(slice.condition(side), condition);
    }

    /** The slice's selected rows that have one of the keys. The query for those calls its fields {@code k0}, {@code k1} and so on. */
    List<FoundRow> fetch(Session session, String keys, String fields) {
        Side side = session.side();
        List<Column> columns = columns(side);
        StringJoiner sameKey = new StringJoiner(" AND ");
        for (int i = 0; i < columns.size(); i++) {
            DataType type = columns.get(i).type();
            sameKey.add(
                    type.equal(columns.get(i).sql(), "pgcmp_keys.k" + i + (type.isInteger() ? "" : "::" + type.sql())));
        }
        String selected = Sql.where(plan.selected(side), slice.condition(side));
        String ctid = plan.layout().integerKey() ? "''" : "ctid";
        List<FoundRow> rows = new ArrayList<>();
        session.script(BY_INDEX);
        session.forEachRow(
                FETCH.formatted(keys, MAX_FOUND_ROWS, fields, ctid, plan.from(side), sameKey, selected),
                row -> rows.add(new FoundRow(
                        Integer.parseInt(row.get(0)),
                        Long.parseLong(row.get(1)),
                        Long.parseLong(row.get(2)),
                        requireNonNull(row.get(3)))));
        session.script(AS_BEFORE);
        return rows;
    }

    private List<Column> columns(Side side) {
        Table table = plan.tables().get(side);
        return index(plan, table).orElseThrow().columns().stream()
                .map(name -> table.column(name).orElseThrow())
                .toList();
    }
}
