package io.pgcmp.internal.repair.sql;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table of side 2 as it is written to. It needs nothing of side 1, so that undo can make one too.
 *
 * @param columns those that make up a row's digest and its copy in the journal
 * @param key the columns that identify a row; without a key, all that are compared
 * @param escaped whether values travel as {@link TablePlan#escapesBytes} says
 * @param settings those under which digests are taken and values are read
 * @param seed that of the rows' digests; null for a script, which hashes a row's text: slower, but plain to its reader
 */
public record TargetTable(
        Table table,
        List<Column> columns,
        List<String> key,
        boolean escaped,
        SessionSettings settings,
        WriteConstraints constraints,
        boolean replicaRole,
        @Nullable Long seed) {

    /** The first half of the advisory lock's key: "pgcm" in ASCII. */
    private static final int LOCK_CLASS = 0x7067636d;

    /** Never inheritance children, whose rows could not be put back through their parent. */
    public String from() {
        return (table.relation().kind() == Relation.RelationKind.PARTITIONED ? "" : "ONLY ")
                + table.name().sql();
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** The names of those columns that can be given a value. */
    public static List<String> stored(List<Column> columns) {
        return columns.stream()
                .filter(column -> !column.generated())
                .map(Column::name)
                .toList();
    }

    Column column(String name) {
        return table.column(name).orElseThrow();
    }

    /** The columns of a unique index by which a key's row can be found; none if the table must be scanned. */
    public List<String> index() {
        return table.uniqueKeys().stream()
                .filter(index -> index.searchable() && !index.deferrable())
                .map(Table.UniqueKey::columns)
                .filter(index -> key.containsAll(index)
                        && index.stream().allMatch(name -> column(name).notNull()))
                .findFirst()
                .orElse(List.of());
    }

    /** SQL for the digest of the whole row that goes by this alias. */
    public String digest(String alias) {
        return digest(names(), name -> alias + "." + Sql.name(name));
    }

    /** SQL for the digest of some columns, given that for each one's value. */
    public String digest(List<String> names, UnaryOperator<String> value) {
        return seed == null
                ? names.stream()
                        .map(value)
                        .collect(joining(", ", "hashtextextended(ROW(", ")::text COLLATE \"C\", 0)::text"))
                : RowHashes.within(seed, names.stream().map(this::column).toList(), value) + "::text";
    }

    /**
     * Settings under which rows are found by their index. The planner does not know that they are cached, nor that each
     * is sought in one partition. Triggers and deferred checks need their joins, though.
     */
    public String planning() {
        boolean onlyLookups = !index().isEmpty()
                && !constraints.reacts()
                && constraints.deferredChecks().isEmpty();
        return onlyLookups
                ? "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off"
                : "SET LOCAL random_page_cost = 1";
    }

    /** SQL for a value as text, from the form in which it travelled. Left with the collation of convert_from, it would fit no index. */
    public String text(String value) {
        return escaped ? "textin(textout(convert_from(decode(" + value + ", 'escape'), 'SQL_ASCII')))" : value;
    }

    /**
     * Without a unique index, the guards count rows, and cannot see those of an open transaction:
     *
     * <ol>
     *   <li>Repair A counts no copy of a row, and inserts one.
     *   <li>Repair B counts none either, and inserts one.
     *   <li>Both commit.
     * </ol>
     *
     * So this query has all writers of a partition tree take turns. The lock ends with the transaction, as a pooler needs.
     */
    public Optional<String> writersLock() {
        String oid = Sql.literal(table.name().sql()) + "::regclass";
        return index().isEmpty()
                ? Optional.of("SELECT pg_advisory_xact_lock(" + LOCK_CLASS + ", coalesce(pg_partition_root(" + oid
                        + "), " + oid + ")::oid::int4) AS pgcmp_lock")
                : Optional.empty();
    }

    /** What a writing transaction runs after that. */
    public String preparation() {
        return (replicaRole ? WriteConstraints.REPLICA_ROLE + "; " : "") + planning() + "; LOCK TABLE " + from()
                + " IN ROW EXCLUSIVE MODE";
    }

    /** What it runs after its writes: statements that fail if those broke a deferrable constraint. */
    public List<String> deferredChecks() {
        return replicaRole || constraints.deferredChecks().isEmpty()
                ? constraints.deferredChecks()
                : List.of("SET CONSTRAINTS ALL IMMEDIATE");
    }
}
