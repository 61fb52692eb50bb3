package io.pgcmp.internal.catalog;

import io.pgcmp.internal.text.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One relation with all that a plan needs to know of it.
 *
 * @param from what stands after FROM to read its rows
 * @param uniqueKeys its unique indexes on plain columns: the primary key, then the replica identity, then the rest
 * @param physical whether its rows have a {@code ctid} and an {@code xmin} that the role may read
 * @param fingerprint changes when the table is altered in a way that could change its plan
 * @param source the relation whose definition it has. Some rows of a table may go by the name of a partition
 * @param links what {@link TableReader#LINKS} gave
 * @param refusal why it must not be written to, if that is so
 */
public record Table(
        Relation relation,
        String from,
        List<Column> columns,
        List<UniqueKey> uniqueKeys,
        Size size,
        boolean physical,
        String fingerprint,
        TableName source,
        String links,
        @Nullable String refusal) {

    /**
     * A unique index.
     *
     * @param ordinary whether it sorts as ORDER BY on its columns does
     * @param searchable whether = on its columns can use it
     * @param deferrable if so the table can hold duplicates: the apply worker skips the deferred check. The index of
     *     an inheritance parent counts as such, since it does not cover the children
     * @param identity whether it is the primary key or the replica identity
     */
    public record UniqueKey(
            List<String> columns, boolean ordinary, boolean searchable, boolean deferrable, boolean identity) {}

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
        TableName name = new TableName("pg_catalog", "pg_largeobject");
        return new Table(
                new Relation(0, name, Relation.RelationKind.VIEW, List.of(), false, 0, 1, true, ""),
                LARGE_OBJECT_ROWS,
                List.of(
                        new Column("oid", DataType.builtIn("oid"), "oid", null, true, false, true),
                        new Column("checksum", DataType.builtIn("text"), "text", null, true, false, true)),
                List.of(new UniqueKey(List.of("oid"), false, true, false, true)),
                Size.UNKNOWN,
                false,
                "",
                name,
                "",
                null);
    }

    public TableName name() {
        return relation.name();
    }

    /**
     * The rows that a query gives, with this table's columns. Its pages cannot be sampled, so it has no key ranges.
     *
     * @param fraction about how much of the table they are
     */
    public Table part(TableName name, String query, double fraction, boolean physical) {
        List<UniqueKey> unordered = uniqueKeys.stream()
                .map(key -> new UniqueKey(key.columns, false, key.searchable, key.deferrable, key.identity))
                .toList();
        Size share = new Size(
                (long) (size.bytes * fraction),
                (long) (size.heapBytes * fraction),
                size.pages,
                (long) (size.rows * fraction),
                (int) (size.partitions * fraction));
        String rows = "(" + query + ")";
        return new Table(
                relation.named(name), rows, columns, unordered, share, physical, fingerprint, source, links, refusal);
    }

    public Table refusing(@Nullable String reason) {
        return reason == null
                ? this
                : new Table(relation, from, columns, uniqueKeys, size, false, fingerprint, source, links, reason);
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
