package io.pgcmp.internal.scan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.stream.Stream;

/**
 * Makes sure that the key's index finds each row on some pages of the heap. Unlike a count of the whole table, this can be
 * spread over many runs: an update that takes a row to another page also gives it an entry in the index.
 */
final class IndexedPages {
    /** So few that they are still cached when they are read for the second time. */
    private static final long MAX_STEP_PAGES = 1024;

    /** Before 14 there is no scan of a range of pages, so each place is named. A row takes at least 28 bytes. */
    private static final String EVERY_PLACE = """
            ctid = ANY (ARRAY(SELECT format('(%%s,%%s)', page, place)::tid
            FROM generate_series(%d, %d) page, generate_series(1, current_setting('block_size')::int / 28) place))""";

    private static final String TWIN = Sql.name("by index");

    private final SliceScan scan;
    private final TablePlan plan;

    IndexedPages(SliceScan scan) {
        this.scan = scan;
        plan = scan.plan();
    }

    void require(Slice.Pages pages) {
        long last = Math.max(
                plan.tables().side1().size().pages(),
                plan.tables().side2().size().pages());
        long bytesEach = Math.max(1, plan.size().heapBytes() / Math.max(1, last));
        long step = Math.min(MAX_STEP_PAGES, 1 + scan.throttle().stepBytes() / bytesEach);
        long end = Math.min(pages.to(), last);
        for (long from = pages.from(); from < end; from += step) {
            Slice.Pages some = new Slice.Pages(from, Math.min(end, from + step));
            long count = some.to() - some.from();
            scan.throttle().admit(count * bytesEach);
            long maxRows = 1000 + 2 * count * plan.size().rows() / last;
            if (!scan.leader()
                    .both(session -> areIndexed(session, some, maxRows))
                    .both(Boolean::booleanValue)) {
                throw IndexCheck.failure();
            }
        }
    }

    /**
     * Where the heap follows the key, one short range of keys has most of these rows, and it is enough to count them both
     * ways. The others are looked up one by one.
     */
    private boolean areIndexed(Session session, Slice.Pages pages, long maxRows) {
        Side side = session.side();
        String likely = new KeyRange(middleKey(session, pages.from()), middleKey(session, pages.to() - 1))
                .condition(plan, side);
        ResultRow inIndex = IndexCheck.without(
                session,
                "enable_seqscan",
                "SELECT count(*) AS rows, count(*) FILTER (WHERE %s) AS here FROM (SELECT ctid%s WHERE %s LIMIT %d) near"
                        .formatted(between(pages), plan.from(side), likely.isEmpty() ? "false" : likely, maxRows));
        boolean counted = !likely.isEmpty() && inIndex.number("rows") < maxRows;
        String sameKey = plan.key().stream()
                .map(column -> Sql.name(column.name()))
                .map(name -> TWIN + "." + name + " = " + plan.alias() + "." + name)
                .collect(joining(" AND "));
        String found = "(SELECT %s.ctid FROM %s AS %1$s WHERE %s LIMIT 1)"
                .formatted(TWIN, plan.tables().get(side).from(), sameKey);
        ResultRow inHeap = IndexCheck.without(
                session,
                "enable_seqscan",
                "SELECT count(*) FILTER (WHERE %s) AS here, count(*) FILTER (WHERE NOT (%1$s) AND ctid IS DISTINCT FROM %s) AS hidden%s WHERE %s"
                        .formatted(counted ? likely : "false", found, plan.from(side), reading(side, pages)));
        return inHeap.number("hidden") == 0 && (!counted || inHeap.number("here") == inIndex.number("here"));
    }

    /** The leading column's median on one page, or nothing if that is empty. */
    private List<String> middleKey(Session session, long page) {
        String query = "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY %s) AS middle%s WHERE %s"
                .formatted(
                        KeyRange.columns(plan, 1),
                        plan.from(session.side()),
                        reading(session.side(), new Slice.Pages(page, page + 1)));
        return Stream.ofNullable(
                        IndexCheck.without(session, "enable_seqscan", query).optional("middle"))
                .toList();
    }

    private String reading(Side side, Slice.Pages pages) {
        return plan.servers().get(side).majorVersion() >= 14
                ? between(pages)
                : EVERY_PLACE.formatted(pages.from(), pages.to() - 1);
    }

    private static String between(Slice.Pages pages) {
        return "ctid >= '(" + pages.from() + ",0)' AND ctid < '(" + pages.to() + ",0)'";
    }
}
