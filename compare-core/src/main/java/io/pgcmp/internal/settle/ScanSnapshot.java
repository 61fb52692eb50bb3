package io.pgcmp.internal.settle;

import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The scan that candidates come from. Equal rows in its two snapshots are no proof if it is {@code overlapped}:
 *
 * <ol>
 *   <li>Side 1's snapshot shows a row that side 2 has lost.
 *   <li>Side 1 gives the row another key, which side 2 skips, and inserts an equal row under the old key.
 *   <li>Side 2's snapshot shows the new row, which passes for the lost one.
 * </ol>
 *
 * @param order how the two snapshots stand to each other
 * @param overlapped whether the snapshots may show different commits in a way that can hide a difference
 * @param followable whether {@link UpdateChainFollower} can follow the table's rows
 * @param uncountedRow one of the slice's rows, if a twin may have been in flight
 */
public record ScanSnapshot(
        Slice slice,
        Order order,
        boolean overlapped,
        boolean followable,
        Pair<String> snapshots,
        @Nullable Difference uncountedRow) {
    /** What is known of the commits that the two snapshots show. */
    public enum Order {
        /** Side 2 had applied all of side 1's snapshot before it took its own. */
        SIDE_1_FIRST,
        /** Side 1's snapshot was taken after side 2's. */
        SIDE_2_FIRST,
        UNKNOWN
    }

    /**
     * {@code currtid2} opens each partition by name. A standby without feedback would stop replaying rather than keep
     * the old versions that it steps through. The first call of {@code age} fixes what later ones count from.
     */
    private static final String SNAPSHOT = """
            SELECT bool_and(relkind = 'p' OR (
                       relam = (SELECT oid FROM pg_am WHERE amname = 'heap') AND has_table_privilege(oid, 'SELECT')
                       AND has_schema_privilege(relnamespace, 'USAGE') AND NOT row_security_active(oid)) IS TRUE)
                     AND has_function_privilege('currtid2(text, tid)', 'EXECUTE')
                     AND (NOT pg_is_in_recovery() OR current_setting('hot_standby_feedback')::bool) AS followable,
                   txid_current_snapshot() AS snapshot, %s AS moved, age('3'::xid)
            FROM pg_class WHERE oid IN %s""";

    /**
     * A row that a snapshot did not show was written by a later transaction, or by one that the snapshot lists as running
     * and that has since ended. A standby's snapshot lists none. A frozen row keeps its {@code xmin}, which after a
     * wraparound can have a negative age. That is tested last, since nearly every row fails the other test.
     */
    private static final String WRITTEN_SINCE = """
            age(xmin) <= (
              SELECT age((least(CASE WHEN pg_is_in_recovery() THEN txid_snapshot_xmin(scan) ELSE txid_snapshot_xmax(scan) END, (
                            SELECT min(id) FROM txid_snapshot_xip(scan) id WHERE txid_visible_in_snapshot(id, txid_current_snapshot())))
                          & 4294967295)::text::xid)
              FROM CAST(%s AS txid_snapshot) scan)
            AND age(xmin) >= 0""";

    /** Each side's snapshot as it is now. */
    public static Pair<String> now(SessionPair sessions, TablePlan plan) {
        return sessions.both(session -> session.once(plan.settings(), "SELECT txid_current_snapshot() AS snapshot")
                .get(0)
                .text("snapshot"));
    }

    /** Call as soon as both snapshots are taken, with what {@link #now} gave before. */
    public static ScanSnapshot read(SessionPair sessions, Slice slice, Order order, Pair<String> start) {
        TablePlan plan = slice.plan();
        Pair<ResultRow> read = sessions.both(session -> read(session, plan, start.get(session.side())));
        boolean uncounted = order == Order.UNKNOWN && CatchUpWait.needsCounting(plan);
        boolean overlapped =
                uncounted || (plan.isLogicalReplica() && read.side2().flag("moved"));
        Predicate<Side> canFollow =
                side -> plan.tables().get(side).physical() && read.get(side).flag("followable");
        boolean followable = publishers(plan).stream().allMatch(canFollow);
        Pair<String> snapshots = read.map(fields -> fields.text("snapshot"));
        Difference uncountedRow = uncounted ? anyRow(sessions.side1(), slice) : null;
        return new ScanSnapshot(slice, order, overlapped, followable, snapshots, uncountedRow);
    }

    private static @Nullable Difference anyRow(Session side1, Slice slice) {
        TablePlan plan = slice.plan();
        String query = plan.select(Side.ONE, String.join(", ", plan.fields(Side.ONE)), slice.condition(Side.ONE));
        List<TextTuple> rows = side1.rows(query + " LIMIT 1");
        return rows.isEmpty() ? null : new RowLayout(plan).onlyOn(Side.ONE, rows.get(0));
    }

    private static ResultRow read(Session session, TablePlan plan, String start) {
        long oid = plan.tables().get(session.side()).relation().oid();
        return session.one(SNAPSHOT.formatted(movedSince(start), TableReader.TREE.formatted(oid)));
    }

    /** The sides whose changes are replicated to the other. */
    static List<Side> publishers(TablePlan plan) {
        return plan.replication().twoWay() ? List.of(Side.ONE, Side.TWO) : List.of(Side.ONE);
    }

    /** SQL for the rows that were written since a snapshot. If no transaction has ended since, no row is read. */
    public static String writtenSince(String snapshot) {
        return "(SELECT " + movedSince(snapshot) + ") AND " + WRITTEN_SINCE.formatted(Sql.literal(snapshot));
    }

    private static String movedSince(String snapshot) {
        return "(pg_is_in_recovery() OR txid_current_snapshot()::text <> " + Sql.literal(snapshot) + ")";
    }
}
