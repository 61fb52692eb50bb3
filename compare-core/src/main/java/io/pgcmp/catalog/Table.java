package io.pgcmp.catalog;

import io.pgcmp.model.TableName;
import java.util.List;
import java.util.Optional;

/**
 * One relation with all that a plan needs to know of it.
 *
 * @param from what stands after FROM to read its own rows
 * @param uniqueKeys its unique indexes on plain columns: the primary key, then the replica identity, then the rest
 * @param physical whether its rows have a {@code ctid} and an {@code xmin} that the role may read
 * @param fingerprint changes when the table is altered in a way that could change its plan
 */
public record Table(
        Relation relation,
        String from,
        List<Column> columns,
        List<UniqueKey> uniqueKeys,
        Size size,
        boolean physical,
        String fingerprint) {

    /**
     * A unique index.
     *
     * @param ordinary whether it sorts as ORDER BY on its columns does
     * @param searchable whether = on its columns can use it
     * @param deferrable if so it can hold duplicates, since the apply worker skips the deferred check
     */
    public record UniqueKey(List<String> columns, boolean ordinary, boolean searchable, boolean deferrable) {}

    /**
     * Sizes, summed over partitions.
     *
     * @param bytes the heap and its TOAST
     * @param pages of the largest partition
     * @param rows an estimate
     */
    public record Size(long bytes, long heapBytes, long pages, long rows, int partitions) {
        /** A view or foreign table could be of any size. */
        static final Size UNKNOWN = new Size(64 << 20, 64 << 20, 0, 1 << 20, 0);
    }

    /** Each object's contents are hashed on the server in pieces, since one may be larger than any value can be. */
    private static final String LARGE_OBJECT_ROWS = """
            (SELECT m.oid, (
               WITH RECURSIVE piece(number, hash, length) AS (
                 SELECT 0::int8, ''::bytea, 4194304
                 UNION ALL SELECT number + 1, sha256(hash || sha256(data)), length(data)
                 FROM piece, LATERAL (SELECT lo_get(m.oid, number * 4194304, 4194304) OFFSET 0) next(data)
                 WHERE length = 4194304)
               SELECT encode(hash, 'hex') FROM piece ORDER BY number DESC LIMIT 1) AS checksum
             FROM pg_largeobject_metadata m)""";

    /** The database's large objects, as if they were a view of OIDs and checksums. */
    public static Table largeObjects() {
        return new Table(
                new Relation(0, new TableName("pg_catalog", "pg_largeobject"), Relation.Kind.VIEW, List.of()),
                LARGE_OBJECT_ROWS,
                List.of(
                        new Column("oid", Type.builtIn("oid"), "oid", null, true, false, true),
                        new Column("checksum", Type.builtIn("text"), "text", null, true, false, true)),
                List.of(new UniqueKey(List.of("oid"), false, true, false)),
                Size.UNKNOWN,
                false,
                "");
    }

    public TableName name() {
        return relation.name();
    }

    public Optional<Column> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** Whether the server itself makes sure that no two rows share these columns' values. */
    public boolean isUnique(List<String> key) {
        return uniqueKeys.stream()
                .anyMatch(unique -> !unique.deferrable
                        && key.containsAll(unique.columns)
                        && unique.columns.stream()
                                .allMatch(name -> column(name).orElseThrow().notNull()));
    }
}
