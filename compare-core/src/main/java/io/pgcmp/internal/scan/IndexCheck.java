package io.pgcmp.internal.scan;

import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.scan.digest.HeapScan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * Tells whether the key's indexes find the rows that a scan saw differ, in the scan's snapshots. If not, looking them up
 * again would clear them, or have a repair insert a row that is already there.
 */
public final class IndexCheck {
    /** The words of the error, or of the table's note where nothing is looked up. */
    public static final String CORRUPT = "rows differ that the key's index does not find on one of the sides";

    /** For a query that must see the whole heap. An index that has every column that it needs could otherwise stand in. */
    public static final String NO_INDEX_ONLY_SCANS = "SET LOCAL enable_indexonlyscan = off";

    private IndexCheck() {}

    public static PgcmpException failure() {
        return new PgcmpException(CORRUPT)
                .sqlState(SqlStates.INDEX_CORRUPTED)
                .hint("The index is corrupt, as after a change of glibc or ICU. REINDEX it and compare again."
                        + " To list the rows first, compare with --as-is, --method digest and no filter.");
    }

    /**
     * Fails unless, on each side, the key's index gives every row of the heap, and in order. Ranges of keys are read
     * through it, so a row that it hides would be compared by none of them.
     *
     * @param range all keys, or those of some partitions
     */
    static void requireComplete(SliceScan scan, KeyRange range) {
        TablePlan plan = scan.plan();
        Pair<LongAdder> inHeap = Pair.of(side -> new LongAdder());
        BiConsumer<Session, String> countPages = (session, pages) -> inHeap.get(session.side())
                .add(countInHeap(session, plan, Sql.and(range.condition(plan, session.side()), pages)));
        new HeapScan(scan)
                .run(
                        range.equals(KeyRange.ALL)
                                ? plan.size().heapBytes()
                                : scan.slice().bytes(),
                        false,
                        countPages);
        scan.leader().each(session -> {
            if (countInIndex(scan, session, range, "early IS NOT TRUE")
                    != inHeap.get(session.side()).sum()) {
                throw failure();
            }
        });
    }

    /** The part of that which needs no scan of the heap. It finds the damage that a change of collation does. */
    static void requireInOrder(SliceScan scan) {
        if (!scan.leader()
                .both(session -> countInIndex(scan, session, KeyRange.ALL, "early") == 0)
                .both(Boolean::booleanValue)) {
            throw failure();
        }
    }

    /** In the condition, {@code early} says that the index gives a key after a higher one. */
    private static long countInIndex(SliceScan scan, Session session, KeyRange range, String condition) {
        TablePlan plan = scan.plan();
        String key = KeyRange.columns(plan, plan.key().size());
        String previous = plan.key().stream()
                .map(column -> "lag(" + Sql.name(column.name()) + ") OVER keys")
                .collect(Collectors.joining(", "));
        scan.parallelScan().setParallelQueryAndJit(session, false, false);
        return without(
                        session,
                        "enable_sort",
                        "SELECT count(*) AS rows FROM (SELECT (%s) < (%s) AS early%s WINDOW keys AS (ORDER BY %1$s)) keys WHERE %4$s"
                                .formatted(
                                        key,
                                        previous,
                                        plan.from(session.side()) + Sql.where(range.condition(plan, session.side())),
                                        condition))
                .number("rows");
    }

    static long countInHeap(Session session, TablePlan plan, String condition) {
        return session.one(indexScans(false) + "; SELECT count(*) AS rows" + plan.from(session.side())
                        + Sql.where(condition) + "; " + indexScans(true))
                .number("rows");
    }

    static String indexScans(boolean allowed) {
        return "SET LOCAL enable_indexscan = " + allowed + "; SET LOCAL enable_bitmapscan = "
                + (allowed ? "DEFAULT" : "off");
    }

    /** Asks for one row with one of the planner's settings turned off. */
    static ResultRow without(Session session, String setting, String query) {
        return session.one("SET LOCAL %s = off; %s; SET LOCAL %1$s = DEFAULT".formatted(setting, query));
    }

    static boolean passes(SessionPair sessions, TablePlan plan, Iterable<Difference> differences) {
        AtomicBoolean sound = new AtomicBoolean(true);
        KeyReader lookup = new KeyReader(plan);
        // A user's filter may depend on the time, so it cannot be asked twice which rows the scan saw.
        boolean repeatable = plan.filter().isEmpty();
        Iterable<KeyDifferences> keys = plan.unique() ? KeyDifferences.of(differences) : List.of();
        lookup.inBatches(keys, each -> KeyReader.SizedKey.of(each).bytes(), (batch, budget) -> {
            Set<TextTuple> wanted = batch.stream().map(KeyDifferences::key).collect(Collectors.toSet());
            Pair<Map<TextTuple, Long>> found = sessions.both(session -> {
                Map<TextTuple, Long> counts = new HashMap<>();
                lookup.readFields(
                        session,
                        wanted,
                        plan.keyFields(session.side()),
                        (key, selected) -> counts.merge(key, selected || !repeatable ? 1L : 0, Long::sum));
                return counts;
            });
            for (KeyDifferences seen : batch) {
                long others1 = found.side1().getOrDefault(seen.key(), 0L) - seen.rows1();
                long others2 = found.side2().getOrDefault(seen.key(), 0L) - seen.rows2();
                if (others1 < 0 || others2 < 0 || (repeatable && others1 != others2)) {
                    sound.set(false);
                }
            }
        });
        return sound.get();
    }
}
