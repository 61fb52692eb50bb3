package io.pgcmp.internal.catalog;

import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One relation with all that a plan needs to know of it.
 *
 * @param from what stands after FROM to read its rows
 * @param uniqueKeys its unique indexes on plain columns: the primary key, then the replica identity, then the rest
 * @param physical whether its rows have a {@code ctid} and an {@code xmin} that the role may read
 * @param refusal why it must not be written to, if that is so
 * @param renaming null unless it is side 2's, and shows some columns under side 1's names
 */
public record Table(
        Relation relation,
        String from,
        List<Column> columns,
        List<UniqueKey> uniqueKeys,
        Size size,
        boolean physical,
        CatalogEntry entry,
        @Nullable String refusal,
        @Nullable Renaming renaming) {

    /**
     * The relation whose definition a table has, as it was read. Some rows of a table may go by the name of a partition.
     *
     * @param fingerprint what {@link TableReader#DEFINITION} gave; empty for large objects
     * @param links what {@link TableReader#LINKS} gave
     */
    public record CatalogEntry(TableName name, String fingerprint, String links) {}

    /** A table as its own side's catalog has it, and what its columns are called on side 1. */
    public record Renaming(Table own, NameMap.ColumnNames names) {}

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

    /** Those that a comparison reads. */
    public static final List<String> SYSTEM_COLUMNS = List.of("tableoid", "ctid", "xmin", "xmax");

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
                new CatalogEntry(name, "", ""),
                null,
                null);
    }

    public TableName name() {
        return relation.name();
    }

    /** Changes when the table is altered in a way that could change its plan. */
    public String fingerprint() {
        return entry.fingerprint;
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
        Relation named = relation.named(name, relation.ancestors());
        return new Table(named, "(" + query + ")", columns, unordered, share, physical, entry, refusal, renaming);
    }

    public Table refusing(@Nullable String reason) {
        return reason == null
                ? this
                : new Table(relation, from, columns, uniqueKeys, size, false, entry, reason, renaming);
    }

    /** Side 2's table with its columns under side 1's names, so that all SQL that reads, and any filter, fits both sides. */
    public Table renamed(NameMap.ColumnNames names) {
        if (names.renamed().isEmpty()) {
            return this;
        }
        List<Column> shown = columns.stream()
                .map(column -> column.named(names.onSide1(column.name())))
                .toList();
        List<UniqueKey> keys = uniqueKeys.stream()
                .map(key -> new UniqueKey(
                        key.columns.stream().map(names::onSide1).toList(),
                        key.ordinary,
                        key.searchable,
                        key.deferrable,
                        key.identity))
                .toList();
        String rows = renamedRows(from, physical, names);
        return new Table(relation, rows, shown, keys, size, physical, entry, refusal, new Renaming(this, names));
    }

    /** The server folds such a subquery into the query around it, so indexes, pruning and parallel scans still work. */
    private String renamedRows(String rows, boolean withSystemColumns, NameMap.ColumnNames names) {
        return Stream.concat(
                        withSystemColumns ? SYSTEM_COLUMNS.stream() : Stream.empty(),
                        columns.stream()
                                .filter(Column::readable)
                                .map(column -> column.sql() + " AS " + Sql.name(names.onSide1(column.name()))))
                .collect(Collectors.joining(", ", "(SELECT ", " FROM " + rows + ")"));
    }

    /** What stands after FROM to read one of its partitions or children alone, with this table's names for the columns. */
    public String only(String relation, boolean withSystemColumns) {
        String rows = "ONLY " + relation;
        return renaming == null ? rows : renaming.own.renamedRows(rows, withSystemColumns, renaming.names);
    }

    /** The table with its columns as its own side calls them, as a write needs it. */
    public Table own() {
        return renaming == null ? this : renaming.own;
    }

    public NameMap.ColumnNames columnNames() {
        return renaming == null ? NameMap.ColumnNames.SAME : renaming.names;
    }

    public Optional<Column> column(String name) {
        for (Column column : columns) {
            if (column.name().equals(name)) {
                return Optional.of(column);
            }
        }
        return Optional.empty();
    }

    /** The name of the column that a user means by what was typed. */
    public Optional<String> columnMeantBy(String typed) {
        return NameList.find(typed, columns.stream().map(Column::name).toList());
    }

    /** Whether the server itself makes sure that no two rows share these columns' values. */
    public boolean isUnique(List<String> key) {
        Set<String> notNull = new HashSet<>(key);
        notNull.removeIf(name -> column(name).filter(Column::notNull).isEmpty());
        return uniqueKeys.stream().anyMatch(unique -> !unique.deferrable && notNull.containsAll(unique.columns));
    }
}
