package io.pgcmp.settle;

import io.pgcmp.catalog.Tables;
import io.pgcmp.connect.Session;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.slice.Slice;
import org.jspecify.annotations.Nullable;

/**
 * The scan that candidates come from.
 *
 * @param level whether side 2 had applied all of side 1's snapshot before it took its own
 * @param snapshot that of side 1; null where {@mode Trails} cannot follow the table's rows
 */
public record Origin(Slice slice, boolean level, @Nullable String snapshot) {
    /**
     * {@code currtid2} opens each partition by name. A standby without feedback would stop replaying rather than keep
     * the old versions that it steps through.
     */
    private static final String SNAPSHOT = """
            SELECT CASE WHEN bool_and(relkind = 'p' OR (
                         relam = (SELECT oid FROM pg_am WHERE amname = 'heap') AND has_table_privilege(oid, 'SELECT')
                         AND has_schema_privilege(relnamespace, 'USAGE') AND NOT row_security_active(oid)) IS TRUE)
                     AND has_function_privilege('currtid2(text, tid)', 'EXECUTE')
                     AND (NOT pg_is_in_recovery() OR current_setting('hot_standby_feedback')::bool)
                   THEN txid_current_snapshot() END AS snapshot
            FROM pg_class WHERE oid IN %s""";

    /** Call in the snapshot in which side 1 was scanned. */
    public static Origin read(Session side1, Slice slice, boolean level) {
        TablePlan plan = slice.plan();
        String tree = Tables.TREE.formatted(plan.tables().side1().relation().oid());
        return new Origin(
                slice,
                level,
                plan.tables().side1().physical()
                        ? side1.one(SNAPSHOT.formatted(tree)).optional("snapshot")
                        : null);
    }

    /** Without a key, any update can take a row from a slice that is yet to be scanned to one that has been. */
    public static boolean rowsDodge(Slice slice) {
        return slice.pieces() > 1 && slice.plan().layout().keyless();
    }
}
