package io.pgcmp.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the details of any number of tables in one round trip. */
public final class TableReader {
    /** The {@link Table#fingerprint} of the relation with OID {@code %1$s}. A reindex leaves it unchanged. */
    public static final String DEFINITION = """
            concat(%1$s::oid,
              ARRAY(SELECT (attname, atttypid, atttypmod, attcollation, attnotnull, attnum) FROM pg_attribute
                    WHERE attrelid = %1$s AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
              ARRAY(SELECT DISTINCT indkey::text FROM pg_index WHERE indrelid = %1$s AND indisunique AND indisvalid ORDER BY 1))""";

    /**
     * The parents and inheritance children of the relation whose OID is {@code %1$s}, which decide what its plan covers.
     * A partitioned table is always read with the partitions that it has at the time. As in {@link #TREE}, only a relation
     * that may have children looks for them.
     */
    public static final String LINKS = """
            concat(ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = %1$s ORDER BY 1),
                   CASE WHEN (SELECT relkind FROM pg_class WHERE oid = %1$s) <> 'p' THEN ARRAY(
                     SELECT inhrelid FROM pg_inherits WHERE inhparent = %1$s AND (SELECT relhassubclass FROM pg_class WHERE oid = %1$s)
                       AND (SELECT relpersistence FROM pg_class WHERE oid = inhrelid) <> 't' ORDER BY 1) END)""";

    /** Whether queries follow row {@code i} of {@code pg_inherits}. The column for a pending DETACH came with 14. */
    static final String ATTACHED = "to_jsonb(i) ->> 'inhdetachpending' IS DISTINCT FROM 'true'";

    /**
     * The relation whose OID is {@code %s}, and the partitions and inheritance children that a query on it reads. Unlike
     * {@code pg_partition_tree} it locks none.
     *
     * <p>{@code pg_inherits} has so few different parents that it is read whole, so only a relation that may have children
     * looks there. The planner takes an array for a few rows, and so finds them in other catalogs by index.
     */
    public static final String TREE = """
            (WITH RECURSIVE tree(oid) AS (
               SELECT %%s::oid UNION
               SELECT unnest(ARRAY(SELECT inhrelid FROM pg_inherits i WHERE inhparent = tree.oid AND %s
                                     AND (SELECT relpersistence FROM pg_class WHERE oid = inhrelid) <> 't'))
               FROM tree WHERE (SELECT relhassubclass FROM pg_class WHERE oid = tree.oid))
             SELECT unnest(ARRAY(TABLE tree)) AS oid)""".formatted(ATTACHED);

    /** Asking for a size waits for a lock, so a table that someone has locked is sized from its statistics. */
    private static final String TABLES = """
            SELECT c.oid, %2$s AS definition, %4$s AS links, has_table_privilege(c.oid, 'SELECT') AS granted, size.*
            FROM unnest(%1$s, %5$s::bool[]) c(oid, whole), LATERAL (
              SELECT sum(heap + toast)::int8 AS bytes, sum(heap)::int8 AS heap_bytes,
                     max(heap) / current_setting('block_size')::int AS pages, count(*) - 1 AS partitions,
                     sum(CASE WHEN relpages > 0 AND reltuples > 0
                              THEN reltuples / relpages * heap / current_setting('block_size')::int
                              ELSE heap / 100 END)::int8 AS rows,
                     bool_and(relkind IN ('r', 'p', 'm')) AS stored
              FROM (SELECT p.relkind, p.relpages, p.reltuples,
                           coalesce(CASE WHEN p.oid NOT IN (SELECT oid FROM locked) THEN pg_relation_size(p.oid) END,
                                    greatest(p.relpages, 0)::int8 * current_setting('block_size')::int) AS heap,
                           coalesce(CASE WHEN p.oid NOT IN (SELECT oid FROM locked)
                                         THEN pg_relation_size(nullif(p.reltoastrelid, 0)) END, 0) AS toast
                    FROM pg_class p WHERE p.oid = ANY (CASE WHEN c.whole THEN ARRAY%3$s ELSE ARRAY[c.oid] END) OFFSET 0) part) size""";

    private static final String LOCKED =
            "WITH locked(oid) AS MATERIALIZED (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL) ";

    /** From 18 on, a NOT NULL constraint that was never validated sets {@code attnotnull} too. */
    private static final String COLUMNS = """
            SELECT attrelid, attname, atttypid, atttypmod, format_type(atttypid, atttypmod) AS declared, attcollation,
                   attnotnull AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n'
                                                AND NOT convalidated AND conkey = ARRAY[attnum]) AS not_null,
                   attgenerated <> '' AS generated, has_column_privilege(attrelid, attnum, 'SELECT') IS NOT FALSE AS readable
            FROM pg_attribute WHERE attrelid = ANY (%s) AND attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum""";

    private static final String UNIQUE_KEYS = """
            SELECT indrelid, NOT indimmediate AS deferrable, indisprimary, indisreplident, key.* FROM pg_index i, LATERAL (
              SELECT array_agg(attname::text ORDER BY place) AS columns,
                     bool_and(indoption[place] = 0 AND indcollation[place] = attcollation AND opcdefault) AS ordinary,
                     bool_and(indcollation[place] = attcollation AND (opcdefault OR opcname ~ '_pattern_ops$')) AS searchable
              FROM generate_series(0, indnkeyatts - 1) place JOIN pg_opclass c ON c.oid = indclass[place]
              JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[place]) key
            WHERE indrelid = ANY (%s) AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
            ORDER BY indisprimary DESC, indisreplident DESC, indnkeyatts, key.columns""";

    private TableReader() {}

    /** The tables by OID. */
    public static Map<Long, Table> read(Session session, Collection<Relation> relations) {
        String oids = Sql.array(relations.stream().map(Relation::oid).toList()) + "::oid[]";
        String used = "ARRAY(SELECT DISTINCT %s FROM pg_attribute WHERE attrelid = ANY (" + oids + ") AND attnum > 0)";
        String whole = Sql.array(relations.stream().map(Relation::hasChildren).toList());
        String sizes = TABLES.formatted(
                oids, DEFINITION.formatted("c.oid"), TREE.formatted("c.oid"), LINKS.formatted("c.oid"), whole);
        List<List<ResultRow>> results = session.script(String.join(
                "; ",
                LOCKED + sizes,
                COLUMNS.formatted(oids),
                UNIQUE_KEYS.formatted(oids),
                TypeReader.query(used.formatted("atttypid")),
                Collation.query(session.majorVersion(), used.formatted("attcollation"))));
        Map<Long, List<ResultRow>> tables = by("oid", results.get(0));
        Map<Long, List<ResultRow>> columns = by("attrelid", results.get(1));
        Map<Long, List<ResultRow>> keys = by("indrelid", results.get(2));
        TypeReader types = new TypeReader(results.get(3));
        Map<Long, Collation> collations = new HashMap<>();
        results.get(4).forEach(row -> collations.put(row.number("oid"), Collation.of(row)));

        Map<Long, Table> read = new HashMap<>();
        for (Relation relation : relations) {
            ResultRow row = requireNonNull(tables.get(relation.oid())).get(0);
            boolean inherited = relation.hasChildren() && !relation.isPartitioned();
            Table table = new Table(
                    relation,
                    (relation.isPartitioned() || inherited ? "" : "ONLY ")
                            + relation.name().sql(),
                    columns.getOrDefault(relation.oid(), List.of()).stream()
                            .map(each -> column(each, types, collations))
                            .toList(),
                    keys.getOrDefault(relation.oid(), List.of()).stream()
                            .map(key -> uniqueKey(key, relation.isPartitioned(), inherited))
                            .toList(),
                    row.flag("stored") ? size(row) : Table.Size.UNKNOWN,
                    row.flag("stored") && row.flag("granted"),
                    new Table.CatalogEntry(relation.name(), row.text("definition"), row.text("links")),
                    null,
                    null);
            read.put(relation.oid(), table);
        }
        return read;
    }

    private static Table.UniqueKey uniqueKey(ResultRow row, boolean partitioned, boolean inherited) {
        // Partitions inherit a primary key, but no replica identity.
        boolean identity = row.flag("indisprimary") || (row.flag("indisreplident") && !partitioned);
        boolean searchable = row.flag("searchable") && !inherited;
        return new Table.UniqueKey(
                row.list("columns"), row.flag("ordinary"), searchable, row.flag("deferrable") || inherited, identity);
    }

    private static Table.Size size(ResultRow row) {
        int partitions = (int) row.number("partitions");
        return new Table.Size(
                row.number("bytes"), row.number("heap_bytes"), row.number("pages"), row.number("rows"), partitions);
    }

    private static Column column(ResultRow row, TypeReader types, Map<Long, Collation> collations) {
        return new Column(
                row.text("attname"),
                types.get(row.number("atttypid"), (int) row.number("atttypmod")),
                row.text("declared"),
                collations.get(row.number("attcollation")),
                row.flag("not_null"),
                row.flag("generated"),
                row.flag("readable"));
    }

    private static Map<Long, List<ResultRow>> by(String column, List<ResultRow> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row.number(column)));
    }
}
