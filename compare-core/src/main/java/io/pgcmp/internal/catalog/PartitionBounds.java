package io.pgcmp.internal.catalog;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the bounds of partitions, as conditions on their rows. */
public final class PartitionBounds {
    /** What a condition calls if a level of the table is partitioned by hash. The planner prunes nothing by it. */
    public static final String HASH_FUNCTION = "satisfies_hash_partition(";

    private static final int MAX_LOCKED_PARTITIONS = 50;

    /** Printing a condition locks the partition until the transaction ends, or returns to a savepoint. */
    private static final String CONDITIONS = """
            SAVEPOINT bounds;
            SELECT coalesce(pg_get_partition_constraintdef(p.oid), 'true') AS condition,
                   ARRAY(SELECT unnest(ARRAY[relid::oid::text, relid::text]) FROM pg_partition_ancestors(p.oid)) AS parents
            FROM unnest(%s::oid[]) WITH ORDINALITY p(oid, place) ORDER BY place;
            ROLLBACK TO bounds; RELEASE bounds""";

    private PartitionBounds() {}

    /** Hash bounds refer to their parent: here by name, for the other side. */
    public static Map<Relation, String> conditions(Session session, List<Relation> partitions) {
        Map<Relation, String> conditions = new LinkedHashMap<>();
        for (int from = 0; from < partitions.size(); from += MAX_LOCKED_PARTITIONS) {
            List<Relation> batch = partitions.subList(from, Math.min(partitions.size(), from + MAX_LOCKED_PARTITIONS));
            String oids = Sql.array(batch.stream().map(Relation::oid).toList());
            List<ResultRow> rows = session.script(CONDITIONS.formatted(oids)).get(0);
            for (int i = 0; i < batch.size(); i++) {
                String condition = rows.get(i).text("condition");
                List<String> parents = rows.get(i).list("parents");
                for (int oid = 0; oid < parents.size(); oid += 2) {
                    condition = condition.replace(
                            HASH_FUNCTION + "'" + parents.get(oid) + "'",
                            HASH_FUNCTION + Sql.literal(parents.get(oid + 1)) + "::regclass");
                }
                conditions.put(batch.get(i), "(" + condition + ")");
            }
        }
        return conditions;
    }
}
