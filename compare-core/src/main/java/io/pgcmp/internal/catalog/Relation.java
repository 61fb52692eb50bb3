package io.pgcmp.internal.catalog;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table or something like one, by name only.
 *
 * @param ancestors the tables whose queries see its rows, nearest first: partitioned tables or inheritance parents
 * @param hasChildren whether partitions or inheritance children are read with it
 * @param locks how many a query takes on the relation itself and its indexes
 * @param granted whether the role may read it by its own name
 * @param dumped the condition on the rows that pg_dump dumps: empty for all, null for an extension's own table
 */
public record Relation(
        long oid,
        TableName name,
        RelationKind kind,
        List<TableName> ancestors,
        boolean hasChildren,
        int columnCount,
        int locks,
        boolean granted,
        @Nullable String dumped) {
    /** What {@code relkind} says. */
    public enum RelationKind {
        TABLE,
        PARTITIONED,
        MATERIALIZED_VIEW,
        VIEW,
        FOREIGN_TABLE
    }

    /**
     * The catalogs of pglogical and Spock describe the node that they are on, so they never count as data. Ancestors are
     * looked up and not joined: without statistics, a join may read all of {@code pg_class} for each partition.
     */
    private static final String QUERY = """
            SELECT c.oid, n.nspname, c.relname, c.relkind, CASE WHEN c.oid IN (SELECT inhrelid FROM pg_inherits) THEN ARRAY(
                     WITH RECURSIVE above(oid, depth) AS (
                       SELECT c.oid, 0 UNION
                       SELECT inhparent, depth + 1
                       FROM above, LATERAL (SELECT inhparent FROM pg_inherits i WHERE inhrelid = above.oid AND %s OFFSET 0) parent)
                     SELECT unnest((SELECT ARRAY[(SELECT nspname::text FROM pg_namespace WHERE oid = p.relnamespace), p.relname::text]
                                    FROM pg_class p WHERE p.oid = a.oid))
                     FROM (SELECT oid, max(depth) AS depth FROM above WHERE depth > 0 GROUP BY oid) a
                     ORDER BY a.depth, a.oid) END AS ancestors,
                   c.relhassubclass AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) AS has_children,
                   (SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
                   (SELECT count(*) + 1 FROM pg_index WHERE indrelid = c.oid) AS locks,
                   (has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE')) IS TRUE AS granted,
                   CASE WHEN e.oid IS NULL THEN '' WHEN extname NOT IN ('pglogical', 'spock')
                        THEN extcondition[array_position(extconfig, c.oid)] END AS dumped
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN (pg_depend JOIN pg_extension e ON e.oid = refobjid)
              ON classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
            WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f') AND c.relpersistence <> 't'
              AND n.nspname NOT IN ('pg_catalog', 'information_schema')""".formatted(TableReader.ATTACHED);

    /** Lists users' relations: all of them, or those with one of these names in any schema. */
    public static Map<TableName, Relation> read(Session session, @Nullable Set<String> names) {
        Map<TableName, Relation> relations = new TreeMap<>();
        String only = names == null ? "" : " AND c.relname = ANY (" + Sql.array(names) + "::name[])";
        for (ResultRow row : session.query(QUERY + only)) {
            TableName name = new TableName(row.text("nspname"), row.text("relname"));
            RelationKind kind = switch (row.text("relkind")) {
                case "r" -> RelationKind.TABLE;
                case "p" -> RelationKind.PARTITIONED;
                case "m" -> RelationKind.MATERIALIZED_VIEW;
                case "v" -> RelationKind.VIEW;
                default -> RelationKind.FOREIGN_TABLE;
            };
            String dumped = row.optional("dumped");
            Relation relation = new Relation(
                    row.number("oid"),
                    name,
                    kind,
                    names(row.list("ancestors")),
                    row.flag("has_children"),
                    (int) row.number("columns"),
                    (int) row.number("locks"),
                    row.flag("granted"),
                    dumped == null || dumped.isEmpty()
                            ? dumped
                            : dumped.strip().replaceFirst("(?is)^(?:where\\b(.*)|.*)", "$1"));
            relations.put(name, relation);
        }
        return relations;
    }

    /** Reads a list in which schemas and names take turns. */
    public static List<TableName> names(List<String> parts) {
        return IntStream.range(0, parts.size() / 2)
                .mapToObj(i -> new TableName(parts.get(2 * i), parts.get(2 * i + 1)))
                .toList();
    }

    public boolean isTable() {
        return kind == RelationKind.TABLE || kind == RelationKind.PARTITIONED;
    }

    public boolean isPartitioned() {
        return kind == RelationKind.PARTITIONED;
    }

    /** The same relation, to be read without its inheritance children. */
    public Relation alone() {
        return new Relation(oid, name, kind, ancestors, false, columnCount, locks, granted, dumped);
    }

    /** The same relation under other names for it and its ancestors. */
    public Relation named(TableName other, List<TableName> above) {
        return new Relation(oid, other, kind, above, hasChildren, columnCount, locks, granted, dumped);
    }
}
