package io.pgcmp.internal.watch;

import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How one side stores a table: the relations that hold its rows, and the versions of their catalog rows. No stream
 * shows DDL. But each statement writes a new version of some catalog row, with a new {@code xmin}, and so does one that
 * undoes it.
 */
record StoredTable(List<StoredRelation> relations) {

    /**
     * The table itself, a partition or an inheritance child.
     *
     * @param obstacle what it is, if its rows are never decoded
     * @param identity the columns whose old values an UPDATE or DELETE shows
     * @param virtual the columns that are computed when they are read
     * @param writers the open transactions that have written to it
     */
    record StoredRelation(
            long oid,
            TableName name,
            @Nullable String obstacle,
            List<String> identity,
            List<String> virtual,
            String version,
            List<String> writers) {}

    /** A value's text also depends on the labels and fields of its type, at any depth. Built-in types never change. */
    private static final String QUERY = """
            WITH RECURSIVE member(root, oid) AS (
                SELECT oid, oid FROM unnest(%s::oid[]) given(oid) UNION
                SELECT root, inhrelid FROM member JOIN pg_inherits ON inhparent = member.oid),
              type_part(root, oid) AS (
                SELECT atttypid, atttypid FROM pg_attribute WHERE attrelid = ANY (ARRAY(SELECT oid FROM member)) AND atttypid >= 16384 UNION
                SELECT root, part FROM type_part JOIN pg_type t ON t.oid = type_part.oid, LATERAL (
                    SELECT typbasetype UNION ALL SELECT typelem UNION ALL
                    SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid UNION ALL
                    SELECT rngsubtype FROM pg_range r WHERE typtype IN ('r', 'm')
                       AND t.oid IN (rngtypid, (to_jsonb(r) ->> 'rngmultitypid')::oid)) inside(part)
                 WHERE part >= 16384),
              type_version(versions) AS MATERIALIZED (
                SELECT jsonb_object_agg(root::text, version) FROM (
                    SELECT root, string_agg(concat(t.oid,
                               ARRAY(SELECT xmin FROM pg_enum WHERE enumtypid = t.oid ORDER BY oid),
                               ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = typrelid ORDER BY attnum)), '' ORDER BY t.oid) AS version
                      FROM type_part JOIN pg_type t ON t.oid = type_part.oid GROUP BY root) each_type),
              writer AS MATERIALIZED (
                SELECT relation, array_agg(virtualtransaction) AS writers FROM pg_locks WHERE mode = 'RowExclusiveLock' AND granted
                   AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) GROUP BY relation)
            SELECT root, c.oid, nspname, relname, a.virtual, writers,
                   CASE WHEN relkind = 'v' THEN 'a view' WHEN relkind = 'm' THEN 'a materialized view'
                        WHEN relkind = 'f' THEN 'a foreign table' WHEN relkind = 'p' THEN NULL
                        WHEN relpersistence = 'u' THEN 'unlogged'
                        WHEN (SELECT amname FROM pg_am WHERE oid = relam) <> 'heap' THEN 'not stored as a heap' END AS obstacle,
                   CASE WHEN relreplident = 'f' THEN a.names ELSE i.names END AS identity,
                   concat_ws(' ', c.oid, c.xmin, n.xmin, a.versions, i.version,
                       ARRAY(SELECT xmin FROM pg_inherits WHERE inhrelid = c.oid ORDER BY inhparent),
                       CASE WHEN a.virtual IS NOT NULL THEN ARRAY(SELECT xmin FROM pg_attrdef WHERE adrelid = c.oid ORDER BY adnum) END) AS version
              FROM member JOIN pg_class c ON c.oid = member.oid JOIN pg_namespace n ON n.oid = relnamespace
              LEFT JOIN writer ON writer.relation = c.oid
             CROSS JOIN LATERAL (
                   SELECT array_agg(attname::text) AS names, array_agg(attname::text) FILTER (WHERE attgenerated = 'v') AS virtual,
                          array_agg(concat(xmin, (SELECT versions FROM type_version) ->> atttypid::text) ORDER BY attnum) AS versions
                     FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) a
              LEFT JOIN LATERAL (
                   SELECT concat(indexrelid, ':', xmin) AS version,
                          ARRAY(SELECT attname::text FROM pg_attribute
                                 WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])) AS names
                     FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
                      AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END) i ON true
             WHERE relpersistence <> 't' ORDER BY root, c.oid""";

    /** Each plan's table on one side. One that has been dropped has no relations. Takes no lock on them. */
    static Map<TablePlan, StoredTable> read(Side side, List<TablePlan> plans, Function<String, List<ResultRow>> query) {
        Function<TablePlan, Long> oid =
                plan -> plan.tables().get(side).relation().oid();
        String sql =
                QUERY.formatted(Sql.array(plans.stream().map(oid).distinct().toList()));
        Map<Long, List<StoredRelation>> trees = new HashMap<>();
        for (ResultRow row : query.apply(sql)) {
            trees.computeIfAbsent(row.number("root"), root -> new ArrayList<>())
                    .add(new StoredRelation(
                            row.number("oid"),
                            new TableName(row.text("nspname"), row.text("relname")),
                            row.optional("obstacle"),
                            row.list("identity"),
                            row.list("virtual"),
                            row.text("version"),
                            row.list("writers")));
        }
        Map<TablePlan, StoredTable> tables = new HashMap<>();
        plans.forEach(plan -> tables.put(plan, new StoredTable(trees.getOrDefault(oid.apply(plan), List.of()))));
        return tables;
    }

    /** Differs after any DDL that could have changed the rows or how they print. */
    List<String> version() {
        return relations.stream().map(StoredRelation::version).toList();
    }

    List<Long> oids() {
        return relations.stream().map(StoredRelation::oid).toList();
    }

    Set<String> writers() {
        return relations.stream().flatMap(relation -> relation.writers.stream()).collect(Collectors.toSet());
    }

    /** Why the result for a table can change although neither stream names a key, if that is so. */
    static Optional<String> obstacle(TablePlan plan, Pair<StoredTable> stored) {
        String dumped = plan.tables().side1().relation().dumped();
        if (!plan.tableSettings().filter().isEmpty() || (dumped != null && !dumped.isEmpty())) {
            return Optional.of("its filter may select other rows although none was written");
        }
        return stored.side1().obstacle(plan, Side.ONE).or(() -> stored.side2().obstacle(plan, Side.TWO));
    }

    private Optional<String> obstacle(TablePlan plan, Side side) {
        if (relations.isEmpty()) {
            return Optional.of("it is not a table on " + side);
        }
        Relation planned = plan.tables().get(side).relation();
        if (planned.hasChildren() && !planned.isPartitioned()) {
            // A child can come and go like a partition, but no function tells which children a query has read.
            return Optional.of("it is read with its inheritance children on " + side);
        }
        for (StoredRelation relation : relations) {
            String subject = relations.size() == 1 ? "it" : relation.name.toString();
            if (relation.obstacle != null) {
                return Optional.of(subject + " is " + relation.obstacle + " on " + side);
            } else if (!Collections.disjoint(relation.virtual, StreamedKeys.columns(plan, side))) {
                return Optional.of("its key has a virtual generated column on " + side);
            }
        }
        return plan.columns().stream()
                .filter(column -> printsNames(column.type(side)))
                .findFirst()
                .map(column -> "column " + Sql.name(column.name()) + " holds the names of other objects on " + side);
    }

    private static boolean printsNames(DataType type) {
        return (type.isBuiltIn() && type.name().matches("_?(reg.*|aclitem)"))
                || type.parts().stream().anyMatch(StoredTable::printsNames);
    }
}
