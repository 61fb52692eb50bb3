package io.pgcmp.internal.repair.sql;

import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.text.Sql;

/**
 * The server checks a DEFERRABLE unique or exclusion constraint with a trigger, which the replica role turns off. These
 * statements do that check for the rows that their transaction wrote. Each scans the table.
 */
final class DeferredConstraintChecks {
    /** For each such constraint of a table and its partitions, the pieces of a self-join that finds conflicts. */
    private static final String CONSTRAINTS = """
            SELECT conname, conrelid::regclass::text AS relation,
                   coalesce(pg_get_expr(indpred, indrelid), 'true') AS predicate, key.*
            FROM pg_constraint JOIN pg_index i ON indexrelid = conindid, LATERAL (
              SELECT string_agg(pg_get_indexdef(indexrelid, place, false) || ' AS c' || place, ', ') AS fields,
                     string_agg(concat('(a.c', place, ' OPERATOR(', oprnamespace::regnamespace, '.', oprname, ') b.c', place,
                                       CASE WHEN to_jsonb(i) ->> 'indnullsnotdistinct' = 'true'
                                            THEN concat(' OR a.c', place, ' IS NULL AND b.c', place, ' IS NULL') END,
                                       ')'), ' AND ') AS conflict
              FROM generate_series(1, indnkeyatts) place JOIN pg_operator o ON o.oid = coalesce(conexclop[place], (
                SELECT amopopr FROM pg_opclass c JOIN pg_amop ON amopfamily = opcfamily
                WHERE c.oid = indclass[place - 1] AND amopstrategy = 3
                  AND amoplefttype = opcintype AND amoprighttype = opcintype))) key
            WHERE conrelid = ANY (ARRAY%s) AND contype IN ('p', 'u', 'x') AND condeferrable
              AND (SELECT relkind FROM pg_class WHERE oid = conrelid) = 'r'
            ORDER BY 1, 2""";

    private static final String BLOCK = """
            #variable_conflict use_column
            BEGIN
              IF (SELECT count(*) FROM (%1$s AND xmin = (txid_current() & 4294967295)::text::xid) a
                  JOIN (%1$s) b ON a.ctid <> b.ctid AND %2$s) > 0 THEN
                RAISE unique_violation USING MESSAGE = %3$s;
              END IF;
            END""";

    private DeferredConstraintChecks() {}

    static String query(long table) {
        return CONSTRAINTS.formatted(TableReader.TREE.formatted(table));
    }

    /** The statement for one row of {@link #query}. */
    static String statement(ResultRow constraint) {
        String rows = "SELECT ctid, " + constraint.text("fields") + " FROM ONLY " + constraint.text("relation")
                + " WHERE (" + constraint.text("predicate") + ")";
        String message = "the row violates deferrable constraint \"" + constraint.text("conname") + "\"";
        return "DO " + Sql.literal(BLOCK.formatted(rows, constraint.text("conflict"), Sql.literal(message)));
    }
}
