package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.PartitionBounds;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.types.DeparsedExpression;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.model.Pair;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The bounds of one side's partitions of a table, as conditions that either side can test. */
final class PartitionConditions {
    private static final Pattern HASH_BOUND = Pattern.compile(Pattern.quote(PartitionBounds.HASH_FUNCTION)
            + "'(?:[^']|'')*'::regclass::oid, (\\d+), (\\d+), (\\w+|\"[^\"]*\")\\)");

    /**
     * What the server computes for a key of one column: the value's hash under the seed of partitioning, plus a constant,
     * as an unsigned number. The hash of an array of one value is the value's own plus 31.
     */
    private static final String REMAINDER =
            "((CASE WHEN $3 IS NULL THEN 0 ELSE (hash_array_extended(ARRAY[$3], 8816678312871386365)::numeric"
                    + " - 31 + 5305509591434766563 + 18446744073709551616) % 18446744073709551616 % $1 END)::int = $2)";

    private static final String OWN_HASHES = """
            SELECT EXISTS (SELECT FROM pg_partitioned_table JOIN pg_opclass c ON c.oid = ANY (partclass)
                           WHERE partstrat = 'h' AND NOT opcdefault) AS found""";

    private final Map<Relation, String> conditions;
    private final boolean hashed;
    private final boolean alike;
    private final boolean portable;

    /** There are none if the table is not partitioned. */
    PartitionConditions(Session session, Pair<Table> tables, List<Relation> partitions, boolean hashesAgree) {
        boolean partitioned = tables.get(session.side()).relation().isPartitioned();
        conditions = read(session, tables.get(session.side()), partitioned ? partitions : List.of());
        String all = String.join(" ", conditions.values());
        hashed = all.contains(PartitionBounds.HASH_FUNCTION);
        alike = (!hashed || hashesAgree)
                && tables.get(session.side()).columns().stream()
                        .filter(column -> Pattern.compile("[( ]\"?" + Pattern.quote(column.name()) + "\"?[ ,)]")
                                .matcher(all)
                                .find())
                        .allMatch(column -> tables.both(table -> table.column(column.name())
                                .filter(other -> routesAlike(column, other, all.contains(" < ")))
                                .isPresent()));
        portable = partitioned
                && alike
                && (!hashed
                        || (!HASH_BOUND.matcher(all).replaceAll("").contains(PartitionBounds.HASH_FUNCTION)
                                && !session.one(OWN_HASHES).flag("found")));
    }

    /** Each partition's bounds, with the table's columns under side 1's names. */
    private static Map<Relation, String> read(Session session, Table table, List<Relation> partitions) {
        Map<Relation, String> conditions = PartitionBounds.conditions(session, partitions);
        conditions.replaceAll((partition, sql) ->
                new DeparsedExpression(sql).onSide1(table.columnNames()).sql());
        return conditions;
    }

    /** An enum hashes by its OIDs, and a range of texts goes by the collation. */
    private boolean routesAlike(Column one, Column other, boolean ranges) {
        return (one.type().isInteger() && other.type().isInteger())
                || (one.type().sameAs(other.type())
                        && (one.type().isBuiltIn() || !(hashed || ranges))
                        && (!ranges
                                || one.collation() == null
                                || (other.collation() != null && one.collation().ordersLike(other.collation()))));
    }

    /** Whether a partition with the same bounds would hold the same rows on the other side. */
    boolean routeAlike() {
        return alike;
    }

    /** Whether the conditions select the same rows on the other side. */
    boolean arePortable() {
        return portable;
    }

    /** Whether a query on the root that has such a condition locks only those partitions. */
    boolean prune() {
        return !conditions.isEmpty() && !hashed;
    }

    /** Equal for partitions with the same bounds, whatever their parents' names and the width of an integer. */
    String identity(Relation partition) {
        return new DeparsedExpression(requireNonNull(conditions.get(partition)))
                .unquoted()
                .replaceAll("'[^']*'::regclass", "")
                .replaceAll("'(-?\\d+)'::(smallint|integer|bigint)", "$1");
    }

    /** The condition as the server prints it. */
    String printed(Relation partition) {
        return requireNonNull(conditions.get(partition));
    }

    /** The condition that a row is in one of these. */
    String of(List<Relation> partitions) {
        return PartitionUnion.of(partitions.stream()
                .map(partition -> HASH_BOUND.matcher(printed(partition)).replaceAll(REMAINDER))
                .toList());
    }
}
