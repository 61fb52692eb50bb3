package io.pgcmp.internal.cutover;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TableName;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A table, materialized view or sequence of one side.
 *
 * @param kind its {@code relkind}
 * @param usable whether the role may use its schema
 * @param granted whether the role may select from it
 * @param rowSecurity whether policies hide rows from the role
 * @param identified whether its replica identity lets it publish updates and deletes
 * @param keyed whether it has a primary key that can serve as one
 * @param internal whether it belongs to an extension, and pg_dump would not dump its contents
 * @param owner the table that owns a sequence, or 0
 */
record ScopedRelation(
        long oid,
        TableName name,
        String kind,
        boolean unlogged,
        boolean populated,
        boolean usable,
        boolean granted,
        boolean rowSecurity,
        boolean identified,
        boolean keyed,
        boolean internal,
        long owner) {

    private static final String QUERY = """
            SELECT c.oid, nspname, relname, relkind, relpersistence = 'u' AS unlogged, relispopulated,
                   has_schema_privilege(n.oid, 'USAGE') AS usable, has_table_privilege(c.oid, 'SELECT') AS granted,
                   relrowsecurity AND row_security_active(c.oid) AS row_security, keyed,
                   CASE relreplident WHEN 'd' THEN keyed WHEN 'i' THEN indexed ELSE relreplident = 'f' END AS identified,
                   c.oid IN (SELECT objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
                             WHERE classid = 'pg_class'::regclass AND deptype = 'e'
                               AND (objid <> ALL (coalesce(extconfig, '{}')) OR extname IN ('pglogical', 'spock'))) AS internal,
                   CASE WHEN relkind = 'S' THEN (
                     SELECT min(refobjid::int8) FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid
                       AND refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i')) END AS owner
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            LEFT JOIN (SELECT indrelid, bool_or(indisprimary) AS keyed, bool_or(indisreplident) AS indexed FROM pg_index
                       WHERE indisvalid AND indimmediate GROUP BY 1) keys ON indrelid = c.oid
            WHERE relkind IN ('r', 'p', 'm', 'S') AND relpersistence <> 't' AND nspname NOT IN ('pg_catalog', 'information_schema')
            ORDER BY c.oid""";

    /** By OID, which is about the order in which they were created. */
    static Map<Long, ScopedRelation> read(Session session, SessionSettings settings) {
        Map<Long, ScopedRelation> relations = new LinkedHashMap<>();
        for (ResultRow row : session.once(settings, QUERY)) {
            relations.put(
                    row.number("oid"),
                    new ScopedRelation(
                            row.number("oid"),
                            new TableName(row.text("nspname"), row.text("relname")),
                            row.text("relkind"),
                            row.flag("unlogged"),
                            row.flag("relispopulated"),
                            row.flag("usable"),
                            row.flag("granted"),
                            row.flag("row_security"),
                            row.flag("identified"),
                            row.flag("keyed"),
                            row.flag("internal"),
                            row.numberOr("owner", 0)));
        }
        return relations;
    }

    /** A partitioned table does not: its partitions do. */
    boolean holdsRows() {
        return kind.equals("r");
    }

    boolean isMaterializedView() {
        return kind.equals("m");
    }

    boolean isSequence() {
        return kind.equals("S");
    }

    boolean isReadable() {
        return usable && granted && !rowSecurity;
    }
}
