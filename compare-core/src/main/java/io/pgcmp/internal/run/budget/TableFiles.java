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

/** Tells by its files whether a table was rewritten, as by TRUNCATE, VACUUM FULL or a change of a column's type. */
public final class TableFiles {
    private static final String QUERY = """
            SELECT place, c.oid, relfilenode, ARRAY(
              SELECT i.relfilenode FROM pg_index JOIN pg_class i ON i.oid = indexrelid
              WHERE indrelid = c.oid AND indisunique AND indisvalid ORDER BY 1)::text AS indexes
            FROM unnest(%s::oid[]) WITH ORDINALITY t(root, place), LATERAL (
              SELECT oid, relfilenode FROM pg_class WHERE oid = ANY (ARRAY%s) AND relfilenode <> 0 OFFSET 0) c""";

    private static final String INDEXES = " indexes";

    private TableFiles() {}

    /** For each plan, the files of the table and its partitions, and those of their unique indexes, by side and OID. */
    public static List<Map<String, String>> read(SessionPair sessions, List<TablePlan> plans) {
        List<Map<String, String>> files = new ArrayList<>();
        plans.forEach(plan -> files.add(new TreeMap<>()));
        for (Session session : plans.isEmpty() ? List.<Session>of() : sessions.all()) {
            Side side = session.side();
            String oids = Sql.array(plans.stream()
                    .map(plan -> plan.tables().get(side).relation().oid())
                    .toList());
            for (ResultRow row : session.once(
                    plans.get(0).settings(), QUERY.formatted(oids, TableReader.TREE.formatted("t.root")))) {
                Map<String, String> ofPlan = files.get((int) row.number("place") - 1);
                String table = side + " " + row.text("oid");
                ofPlan.put(table, row.text("relfilenode"));
                ofPlan.put(table + INDEXES, row.text("indexes"));
            }
        }
        return files;
    }

    /** A partition that comes or goes is like rows that are inserted or deleted, and may do so every day. */
    static boolean rewritten(Map<String, String> then, Map<String, String> now, boolean withIndexes) {
        return then.entrySet().stream()
                .filter(file -> withIndexes || !file.getKey().endsWith(INDEXES))
                .anyMatch(file ->
                        !now.getOrDefault(file.getKey(), file.getValue()).equals(file.getValue()));
    }
}
