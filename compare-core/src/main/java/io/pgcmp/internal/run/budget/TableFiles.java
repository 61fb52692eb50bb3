package io.pgcmp.internal.run.budget;

import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tells by its files whether a table was rewritten, as by TRUNCATE, VACUUM FULL or a change of a column's type. A view has its
 * rule in place of a file, and the files of all that it reads.
 */
public final class TableFiles {
    private static final String QUERY = """
            SELECT place, c.oid, relnamespace, relname, CASE relkind WHEN 'v' THEN (
              SELECT hashtextextended(ev_action::text, 0) FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1')
              ELSE relfilenode::int8 END AS file, ARRAY(
              SELECT i.relfilenode FROM pg_index JOIN pg_class i ON i.oid = indexrelid
              WHERE indrelid = c.oid AND indisunique AND indisvalid ORDER BY 1)::text AS indexes
            FROM unnest(%s::oid[]) WITH ORDINALITY t(root, place), LATERAL (
              WITH RECURSIVE source(oid) AS (
                SELECT t.root UNION
                SELECT unnest(ARRAY(
                  SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON classid = r.tableoid AND objid = r.oid
                  WHERE ev_class = source.oid AND ev_type = '1' AND refclassid = 'pg_class'::regclass))
                FROM source WHERE (SELECT relkind FROM pg_class WHERE oid = source.oid) = 'v')
              TABLE source) source, LATERAL (
              SELECT oid, relnamespace, relname, relkind, relfilenode FROM pg_class
              WHERE oid = ANY (ARRAY%s) AND (relfilenode <> 0 OR relkind = 'v') OFFSET 0) c""";

    private static final String INDEXES = " indexes";

    private TableFiles() {}

    /**
     * For each plan, the files of the table and its partitions, and those of their unique indexes. Each is listed by side and
     * OID, which outlasts a new name, and by side and name, which outlasts being made anew.
     */
    public static List<Map<String, String>> read(SessionPair sessions, List<TablePlan> plans) {
        List<Map<String, String>> files = new ArrayList<>();
        plans.forEach(plan -> files.add(new TreeMap<>()));
        for (Session session : plans.isEmpty() ? List.<Session>of() : sessions.all()) {
            Side side = session.side();
            String oids = Sql.array(plans.stream()
                    .map(plan -> plan.tables().get(side).relation().oid())
                    .toList());
            for (ResultRow row : session.once(
                    plans.get(0).settings(), QUERY.formatted(oids, TableReader.TREE.formatted("source.oid")))) {
                Map<String, String> ofPlan = files.get((int) row.number("place") - 1);
                String name = row.text("relnamespace") + " " + Sql.name(row.text("relname"));
                for (String table : List.of(row.text("oid"), name)) {
                    ofPlan.put(side + " " + table, row.text("file"));
                    ofPlan.put(side + " " + table + INDEXES, row.text("indexes"));
                }
            }
        }
        return files;
    }

    /** A partition that comes or goes is like rows that are inserted or deleted, and may do so every day. One that is made anew is like a TRUNCATE. */
    static boolean rewritten(Map<String, String> then, Map<String, String> now, boolean withIndexes) {
        return then.entrySet().stream()
                .filter(file -> withIndexes || !file.getKey().endsWith(INDEXES))
                .anyMatch(file ->
                        !now.getOrDefault(file.getKey(), file.getValue()).equals(file.getValue()));
    }
}
