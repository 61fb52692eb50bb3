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
            SELECT place, c.oid, relfilenode FROM unnest(%s::oid[]) WITH ORDINALITY t(root, place), LATERAL (
              SELECT oid, relfilenode FROM pg_class WHERE oid = ANY (ARRAY%s) AND relfilenode <> 0 OFFSET 0) c""";

    private TableFiles() {}

    /** For each plan, the files of the table and its partitions, by side and OID. */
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
                files.get((int) row.number("place") - 1).put(side + " " + row.text("oid"), row.text("relfilenode"));
            }
        }
        return files;
    }

    /** A partition that comes or goes is like rows that are inserted or deleted, and may do so every day. */
    static boolean rewritten(Map<String, String> then, Map<String, String> now) {
        return then.entrySet().stream()
                .anyMatch(file ->
                        !now.getOrDefault(file.getKey(), file.getValue()).equals(file.getValue()));
    }
}
