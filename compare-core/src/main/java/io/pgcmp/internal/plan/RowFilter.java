package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Collation;
import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.DatabaseFacts;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.types.DeparsedExpression;
import io.pgcmp.internal.plan.types.SafeCasts;
import io.pgcmp.internal.plan.types.TypeConversions;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Applies a publication's row filter, which is written for side 1's columns and collations, to side 2's rows. */
final class RowFilter {
    /** Stands for a filter that side 2 cannot evaluate as side 1 does: any of its rows may pass. */
    static final String UNDECIDED = "true";

    private static final String DEFAULT_COLLATION = "pg_catalog.\"default\"";

    private final Pair<ServerFacts> servers;
    private final Pair<DatabaseFacts> databases;
    private final TypeConversions conversions;

    RowFilter(Pair<ServerFacts> servers, Pair<DatabaseFacts> databases, TypeConversions conversions) {
        this.servers = servers;
        this.databases = databases;
        this.conversions = conversions;
    }

    /** Empty if there is no filter, or if one of its columns does not arrive on side 2. */
    String onSide2(TableReplication replication, Pair<Table> tables, Consumer<Note> notes) {
        DeparsedExpression filter = new DeparsedExpression(replication.rowFilter());
        if (filter.sql().isEmpty()) {
            return "";
        }
        if (filter.dependsOnSession()) {
            throw new PgcmpException("the row filter depends on the session that evaluates it")
                    .detail("The filter is " + filter.sql() + ".")
                    .hint("Select the rows yourself, with --table, --as-is and --filter.");
        }
        List<Column> used =
                tables.side1().columns().stream().filter(filter::mentions).toList();
        if (filter.dependsOnZone(used)) {
            conversions.useZoneOfSide1();
        }
        for (Column column : used) {
            if (tables.side2().column(column.name()).isEmpty()
                    || !replication.sends(column, servers.side1().majorVersion())) {
                notes.accept(Note.Code.ROW_FILTER.note("side 2 does not receive column " + column.sql()
                        + " of the row filter, so all its rows are compared"));
                return "";
            }
        }
        return translated(filter, used, tables.side2()).orElseGet(() -> {
            notes.accept(Note.Code.ROW_FILTER.note(
                    "side 2 cannot evaluate the row filter as side 1 does, so its extra rows stay unsettled"));
            return UNDECIDED;
        });
    }

    private Optional<String> translated(DeparsedExpression filter, List<Column> used, Table side2) {
        List<DeparsedExpression> collating = filter.collatingTerms(used);
        if (filter.usesOwnObjects() || !collating.stream().allMatch(term -> followsItsColumns(term, used))) {
            return Optional.empty();
        }
        List<String> casts = new ArrayList<>();
        for (Column column : used) {
            Column other = side2.column(column.name()).orElseThrow();
            Pair<DataType> types = new Pair<>(column.type(), other.type());
            Optional<String> collate = collateClause(
                    new Pair<>(column, other), collating.stream().anyMatch(term -> term.mentions(column)));
            if (collate.isEmpty()
                    || (column.type().holds("money") && conversions.common(types, column.sql()) != null)) {
                return Optional.empty();
            }
            boolean alike = column.type().sameAs(other.type()) || types.both(DataType::isInteger);
            if (!alike || !collate.get().isEmpty()) {
                String value = alike ? column.sql() : asPublished(types, column.sql());
                casts.add("(" + value + ")" + collate.get() + " AS " + column.sql());
            }
        }
        return Optional.of(
                casts.isEmpty()
                        ? filter.sql()
                        : "(SELECT " + filter.sql() + " FROM (SELECT " + String.join(", ", casts) + ") as_published)");
    }

    /**
     * Whether giving the columns side 1's collations is enough. Text that is made from another type has the database's
     * collation, and the order of bytes goes by the encoding.
     */
    private boolean followsItsColumns(DeparsedExpression term, List<Column> used) {
        if (!servers.map(ServerFacts::encoding).same()) {
            return false;
        }
        Pair<Map<String, Collation>> collations = databases.map(DatabaseFacts::collations);
        Pair<Collation> defaults = collations.map(all -> requireNonNull(all.get(DEFAULT_COLLATION)));
        return defaults.side1().worksLike(defaults.side2())
                || used.stream().filter(term::mentions).allMatch(column -> column.collation() != null);
    }

    /** What gives side 2's value side 1's collation, as far as the filter can tell. Absent if side 2 has no such one. */
    private Optional<String> collateClause(Pair<Column> columns, boolean collating) {
        Collation wanted = columns.side1().collation();
        Collation own = columns.side2().collation();
        if (wanted == null || (own != null && own.worksLike(wanted))) {
            return Optional.of("");
        }
        if (!collating && wanted.deterministic()) {
            return Optional.of(own == null || own.deterministic() ? "" : " COLLATE " + DEFAULT_COLLATION);
        }
        return databases.side2().collations().entrySet().stream()
                .filter(entry -> entry.getValue().worksLike(wanted))
                .map(entry -> " COLLATE " + entry.getKey())
                .sorted()
                .findFirst();
    }

    /** Side 2's value in side 1's type, or NULL for one that cannot have come from side 1. */
    private String asPublished(Pair<DataType> types, String value) {
        DataType from = types.side1();
        // A cast to text drops the padding of char(n), which a uuid, for one, may not have.
        String text = types.side2().is("bpchar") ? value + "::text" : TypeConversions.text(types.side2(), value);
        if (types.side2().is("timestamptz") && from.is("timestamp", "date")) {
            return "CASE WHEN %1$s %2$s OR NOT isfinite(%1$s) THEN (%1$s AT TIME ZONE %3$s)::%4$s END"
                    .formatted(value, TypeConversions.INNER_TIMES, conversions.zoneOfSide2(), from.sql());
        }
        if (from.isNumber()) {
            Pair<String> common = conversions.common(types, value);
            return SafeCasts.number(common == null ? text : common.side2(), from);
        }
        return SafeCasts.other(text, from, servers.side2().majorVersion());
    }
}
