package io.pgcmp.catalog;

import io.pgcmp.connect.Fields;
import io.pgcmp.connect.Session;
import io.pgcmp.model.Sql;
import io.pgcmp.model.TableName;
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
 */
public record Relation(long oid, TableName name, Kind kind, List<TableName> ancestors) {
    /** What {@code relkind} says. */
    public enum Kind {
        TABLE,
        PARTITIONED,
        MATERIALIZED_VIEW,
        VIEW,
        FOREIGN_TABLE
    }

    private static final String QUERY = """
            SELECT c.oid, n.nspname, c.relname, c.relkind, ARRAY(
                     WITH RECURSIVE above(oid, depth) AS (
                       SELECT c.oid, 0 UNION
                       SELECT inhparent, depth + 1 FROM above JOIN pg_inherits i ON inhrelid = above.oid WHERE %s)
                     SELECT unnest(ARRAY[pn.nspname::text, p.relname::text])
                     FROM (SELECT oid, max(depth) AS depth FROM above WHERE depth > 0 GROUP BY oid) a
                     JOIN pg_class p ON p.oid = a.oid JOIN pg_namespace pn ON pn.oid = p.relnamespace
                     ORDER BY a.depth, a.oid) AS ancestors
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f') AND c.relpersistence <> 't'
              AND n.nspname NOT IN ('pg_catalog', 'information_schema')""".formatted(Tables.ATTACHED);

    /** Lists users' relations: all of them, or those with one of these names in any schema. */
    public static Map<TableName, Relation> read(Session session, @Nullable Set<String> names) {
        Map<TableName, Relation> relations = new TreeMap<>();
        String only = names == null ? "" : " AND c.relname = ANY (" + Sql.array(names) + "::name[])";
        for (Fields row : session.query(QUERY + only)) {
            TableName name = new TableName(row.text("nspname"), row.text("relname"));
            Kind kind = switch (row.text("relkind")) {
                case "r" -> Kind.TABLE;
                case "p" -> Kind.PARTITIONED;
                case "m" -> Kind.MATERIALIZED_VIEW;
                case "v" -> Kind.VIEW;
                default -> Kind.FOREIGN_TABLE;
            };
            relations.put(name, new Relation(row.number("oid"), name, kind, names(row.list("ancestors"))));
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
        return kind == Kind.TABLE || kind == Kind.PARTITIONED;
    }

    /** The condition that this partition's rows meet. Hash bounds refer to their parent: by name, for the other side. */
    public String partitionCondition(Session session) {
        String condition = session.one(
                        "SELECT coalesce(pg_get_partition_constraintdef(" + oid + "), 'true') AS condition")
                .text("condition");
        for (Fields parent :
                session.query("SELECT relid::oid, relid::text AS name FROM pg_partition_ancestors(" + oid + ")")) {
            condition = condition.replace(
                    "satisfies_hash_partition('" + parent.text("relid") + "'",
                    "satisfies_hash_partition(" + Sql.literal(parent.text("name")) + "::regclass");
        }
        return condition;
    }
}
