package io.pgcmp.internal.scan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.ScanPlan.ScanMethod;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Sums the hashes of a range of keys through the key's index, and makes sure that the index finds each row on the range's
 * share of the heap. Unlike a count of the whole table, this can be spread over many runs: an update that takes a row to
 * another page also gives it an entry in the index.
 *
 * <p>Both go in the same short steps, so where the heap follows the key, each page is read once and then found in the cache.
 * One visit to the page would not do. An index-only scan gives no {@code ctid}, so it cannot tell a row on these pages that
 * the index lacks from a second copy elsewhere that it has.
 */
final class RangeDigest {
    private static final long MAX_STEP_PAGES = 1024;

    /** Before 14 there is no scan of a range of pages, so each place is named. A row takes at least 28 bytes. */
    private static final String EVERY_PLACE = """
            ctid = ANY (ARRAY(SELECT format('(%%s,%%s)', page, place)::tid
            FROM generate_series(%d, %d) page, generate_series(1, current_setting('block_size')::int / 28) place))""";

    private static final String BY_INDEX = """
            SELECT count(hash) AS rows, coalesce(sum(hash), 0) AS sum, count(*) FILTER (WHERE here) AS here
            FROM (SELECT CASE WHEN %s THEN %s END AS hash, %s AS here%s WHERE %s OFFSET 0) hashed""";

    /** It is enough to count the rows that have this step's keys. The others are looked up one by one. */
    private static final String BY_HEAP = """
            SELECT count(*) FILTER (WHERE %1$s) AS here, count(*) FILTER (WHERE NOT (%1$s)
              AND ctid IS DISTINCT FROM (SELECT %2$s.ctid FROM %3$s AS %2$s WHERE %4$s LIMIT 1)) AS hidden%5$s WHERE %6$s""";

    private static final String PAGES_NOW =
            "SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int AS pages FROM %s tree";

    private static final String TWIN = Sql.name("by index");

    private final SliceScan scan;
    private final Slice slice;
    private final TablePlan plan;
    private final RowHashes hashes;
    private final Pair<SideSum> sums;

    RangeDigest(SliceScan scan, Pair<Slice.Pages> pages) {
        this.scan = scan;
        slice = scan.slice();
        plan = scan.plan();
        hashes = RowHashes.fresh(plan);
        sums = scan.leader().both(session -> new SideSum(session, pages.get(session.side())));
    }

    /** Returns the counts of rows if the range is equal, unless blocks must decide that. Fails if an index is corrupt. */
    Optional<Counts> compare() {
        long pages = Math.max(sums.side1().pageCount, sums.side2().pageCount);
        long bytes = Math.max(
                slice.bytes(), plan.size().bytes() / Math.max(1, plan.size().pages()) * pages);
        long steps =
                1 + Math.max(pages / MAX_STEP_PAGES, bytes / scan.throttle().stepBytes());
        scan.parallelScan().disableParallelQueryAndJit();
        for (long step = 0; step < steps; step++) {
            long number = step;
            scan.throttle().admit(bytes / steps);
            scan.leader().each(session -> sums.get(session.side()).add(session, number, steps));
            scan.progress().advance(1.0 / (double) steps);
        }
        boolean equal = isHashing()
                && sums.map(each -> each.sum).same()
                && sums.map(each -> each.rows).same();
        return equal ? Optional.of(Counts.ofRows(sums.side1().rows, sums.side2().rows)) : Optional.empty();
    }

    private boolean isHashing() {
        return plan.scan().method() != ScanMethod.BLOCKS;
    }

    /** Each side has steps of its own, since it may store the same keys on other pages. */
    private final class SideSum {
        private final Side side;
        private final long firstPage;
        private final long pageCount;
        private List<String> after = slice.range().after();
        private BigInteger sum = BigInteger.ZERO;
        private long rows;

        SideSum(Session session, Slice.Pages pages) {
            side = session.side();
            firstPage = pages.from();
            // The planned size is hours old by now, or was taken from the statistics of a table that was locked.
            Table table = plan.tables().get(side);
            long end = pages.to() <= table.size().pages()
                    ? pages.to()
                    : session.one(PAGES_NOW.formatted(
                                    TableReader.TREE.formatted(table.relation().oid())))
                            .number("pages");
            pageCount = Math.max(0, Math.min(pages.to(), end) - firstPage);
        }

        void add(Session session, long step, long steps) {
            Slice.Pages pages =
                    new Slice.Pages(firstPage + pageCount * step / steps, firstPage + pageCount * (step + 1) / steps);
            List<String> upTo = step == steps - 1 ? slice.range().upTo() : middleKey(session, pages.to());
            String keys = step < steps - 1 && upTo.equals(after) ? "false" : keysUpTo(upTo);
            after = upTo;
            String selected = Sql.and(plan.selected(side), slice.hashClass().count() > 1 ? slice.condition(side) : "");
            ResultRow inIndex = one(
                    session,
                    BY_INDEX.formatted(
                            selected.isEmpty() ? "true" : selected,
                            isHashing() ? hashes.row(plan, side) : "0",
                            between(pages),
                            plan.from(side),
                            keys));
            String sameKey = plan.key().stream()
                    .map(column ->
                            TWIN + "." + Sql.name(column.name()) + " = " + plan.alias() + "." + Sql.name(column.name()))
                    .collect(joining(" AND "));
            ResultRow inHeap = one(
                    session,
                    BY_HEAP.formatted(
                            keys, TWIN, plan.tables().get(side).from(), sameKey, plan.from(side), reading(pages)));
            if (inHeap.number("hidden") > 0 || inHeap.number("here") != inIndex.number("here")) {
                throw IndexCheck.failure();
            }
            rows += inIndex.number("rows");
            sum = sum.add(new BigInteger(inIndex.text("sum")));
        }

        /** The median of the keys on a page that are still to be read, or {@link #after} if it has none. */
        private List<String> middleKey(Session session, long page) {
            String key = KeyRange.columns(plan, plan.key().size());
            session.script("SET LOCAL enable_seqscan = off");
            List<TextTuple> keys =
                    session.rows("SELECT %1$s FROM (SELECT %1$s%2$s WHERE %3$s OFFSET 0) %4$s WHERE %5$s ORDER BY %1$s"
                            .formatted(
                                    key,
                                    plan.from(side),
                                    reading(new Slice.Pages(page, page + 1)),
                                    plan.alias(),
                                    keysUpTo(slice.range().upTo())));
            return keys.isEmpty()
                    ? after
                    : keys.get(keys.size() / 2).stream()
                            .map(Objects::requireNonNull)
                            .toList();
        }

        private String keysUpTo(List<String> upTo) {
            return new KeyRange(after, upTo).indexCondition(plan, side);
        }

        private String reading(Slice.Pages pages) {
            return plan.servers().get(side).majorVersion() >= 14
                    ? between(pages)
                    : EVERY_PLACE.formatted(pages.from(), pages.to() - 1);
        }
    }

    private static ResultRow one(Session session, String query) {
        return IndexCheck.without(session, "enable_seqscan", query);
    }

    private static String between(Slice.Pages pages) {
        return "ctid >= '(" + pages.from() + ",0)' AND ctid < '(" + pages.to() + ",0)'";
    }
}
