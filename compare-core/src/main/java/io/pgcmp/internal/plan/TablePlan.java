package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.plan.types.ColumnExpression;
import io.pgcmp.internal.plan.types.ColumnExpressions;
import io.pgcmp.internal.plan.types.TypeConversions;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Everything decided about one table.
 *
 * @param alias what both sides' rows go by in a query: the selected table's name, so that a filter may use it
 * @param key what identifies a row: the key's columns, or every compared column of a table without a key
 * @param values the other compared columns
 * @param rowFilter the publication's row filter on each side; empty if there is none
 * @param filter the user's filter; empty if there is none
 * @param zones the time zones that its conversions depend on: side 2's for reading, side 1's for printing
 * @param keyComputedOtherwise whether side 2 may give a generated column of {@code key} other values than side 1
 */
public record TablePlan(
        RunSettings runSettings,
        TableSettings tableSettings,
        Pair<ServerFacts> servers,
        Pair<Table> tables,
        String alias,
        TableReplication replication,
        Layout layout,
        List<ColumnPlan> key,
        List<ColumnPlan> values,
        Pair<String> rowFilter,
        String filter,
        Map<Side, TransferZone> zones,
        boolean keyComputedOtherwise,
        ScanPlan scan,
        List<Finding> findings,
        List<Note> notes) {

    /** The server allows 1,664 output columns, and some queries add a few of their own. */
    private static final int MAX_FIELDS = 1650;

    // A plan is made once, and its parts are many: it is equal to itself alone.
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    public String name() {
        return tables.side1().name().toString();
    }

    public TableSettings.TableLimits limits() {
        return tableSettings.limits();
    }

    public ReplicationMode mode() {
        return replication.mode();
    }

    /** Whether rows reach side 2 one by one, or may: that is, other than by physical replication. */
    public boolean isLogicalReplica() {
        return mode() != ReplicationMode.NONE && mode() != ReplicationMode.STANDBY;
    }

    /** A new reader of how far replication of the table has come. */
    public ReplicationProgress progress() {
        return new ReplicationProgress(replication, tables, runSettings.lockTimeout());
    }

    public List<ColumnPlan> columns() {
        return Stream.concat(key.stream(), values.stream()).toList();
    }

    /** The larger side's size. */
    public Table.Size size() {
        Pair<Table.Size> sizes = tables.map(Table::size);
        return sizes.side1().bytes() >= sizes.side2().bytes() ? sizes.side1() : sizes.side2();
    }

    /** Whether values travel with bytes above 127 as {@code \ooo} and backslashes doubled, for SQL_ASCII. */
    public boolean escapesBytes() {
        return ColumnExpressions.comparesBytes(servers);
    }

    /** SQL for a column's own text, whatever it is compared by, in a form that can travel. */
    public String travelling(Column column) {
        return escapesBytes()
                ? ColumnExpressions.escaped(TypeConversions.text(column.type(), column.sql()))
                : column.sql();
    }

    /** SQL for side 1's value as the text that side 2 is to be given, in a form that can travel. */
    public String carried(ColumnPlan column) {
        return requireNonNullElse(column.rescaled(), travelling(column.columns().side1()));
    }

    /** Filters and views are written for the role's search path; pgcmp's own SQL needs none. */
    public SessionSettings settings() {
        boolean usersSql = !filter.isEmpty()
                || rowFilterUndecided()
                || tables.either(table -> table.relation().kind() == Relation.RelationKind.VIEW);
        TransferZone printing = zones.get(Side.ONE);
        return new SessionSettings(
                printing == null ? "UTC" : printing.name(),
                usersSql ? servers.side1().searchPath() : List.of(),
                runSettings.lockTimeout());
    }

    /** Whether neither side can hold two rows under one key. A conversion may give two keys one form. */
    public boolean unique() {
        return !layout.keyless()
                && tables.both(table -> table.isUnique(layout.key()))
                && key.stream().allMatch(column -> column.forms().side1().keepsValue());
    }

    /** Whether a range of keys means the same rows on both sides, and each has an index to read it by. */
    public boolean ordered() {
        return unique()
                && tables.both(table -> table.uniqueKeys().stream()
                        .anyMatch(index -> index.ordinary() && index.columns().equals(layout.key())))
                && key.stream().allMatch(column -> column.ordersAlike(servers));
    }

    public String from(Side side) {
        return " FROM " + tables.get(side).from() + " AS " + alias();
    }

    /** The condition under which a side's row is selected; empty if all are. */
    public String selected(Side side) {
        return Sql.and(rowFilter.get(side), filter);
    }

    /** Whether side 2 has to cast a column to side 1's type before it can apply the row filter. */
    public boolean castsForRowFilter() {
        return !rowFilter.side2().isEmpty() && !rowFilter.same() && !rowFilterUndecided();
    }

    private boolean rowFilterUndecided() {
        return rowFilter.side2().equals(RowFilter.UNDECIDED);
    }

    /** Why a repair must not delete side 2's extra rows, if it must not. */
    public Optional<String> keepsExtraRows() {
        if (rowFilterUndecided()) {
            return Optional.of("side 2 cannot evaluate the row filter, so the row may be its own");
        }
        return keyComputedOtherwise
                ? Optional.of("a generated column may be all that differs; leave it out with --exclude-columns")
                : Optional.empty();
    }

    /** A query over the selected rows that also meet the conditions. */
    public String select(Side side, String fields, String... conditions) {
        return "SELECT " + fields + from(side) + Sql.where(selected(side), Sql.and(conditions));
    }

    /** The fields of a row: the key, the other compared columns, then the converted ones as they are shown. */
    public List<String> fields(Side side) {
        List<String> fields = new ArrayList<>();
        columns().forEach(column -> fields.add(column.forms().get(side).compared()));
        List<String> shown = columns().stream()
                .filter(ColumnPlan::converted)
                .map(column -> column.forms().get(side).shown())
                .toList();
        if (packsShown()) {
            fields.add(shown.stream()
                    .map(TypeConversions::output)
                    .collect(Collectors.joining(", ", "to_json(ARRAY[", "])")));
        } else {
            fields.addAll(shown);
        }
        return fields;
    }

    public List<String> keyFields(Side side) {
        return fields(side).subList(0, key.size());
    }

    /** Whether the shown values are too many for a field each, and travel as one JSON array. */
    public boolean packsShown() {
        return columns().size()
                        + columns().stream().filter(ColumnPlan::converted).count()
                > MAX_FIELDS;
    }

    /** The same table with one hash in place of its values, which is enough to find the keys that differ. */
    public TablePlan hashed() {
        if (values.isEmpty()) {
            return this;
        }
        RowHashes hashes = RowHashes.fresh(this);
        Pair<ColumnExpression> forms = Pair.of(side -> ColumnExpression.of(hashes.of(values, side), "int8"));
        ColumnPlan hash = new ColumnPlan(values.get(0).columns(), forms, null);
        Layout brief = new Layout(
                layout.key(), layout.numericKey(), layout.integerKey(), List.of(hash.name()), layout.table2());
        return with(tables, replication, brief, List.of(hash), rowFilter, scan);
    }

    /** The same columns and key, read from other tables or under other row filters. */
    public TablePlan reading(Pair<Table> others, Pair<String> rowFilters) {
        return with(others, replication, layout, values, rowFilters, scan);
    }

    /** Where side 2 cannot evaluate the row filter, an extra row may be one that the filter leaves to it. */
    public Difference asKnown(Difference found) {
        return rowFilterUndecided() && found.kind() == Difference.Kind.EXTRA ? found.unsettled() : found;
    }

    /** The same table as if side 1 had no rows and nothing fed side 2. */
    public TablePlan withSide1Empty() {
        return with(tables, TableReplication.NONE, layout, values, new Pair<>("false", ""), scan);
    }

    TablePlan withScan(ScanPlan chosen) {
        return with(tables, replication, layout, values, rowFilter, chosen);
    }

    private TablePlan with(
            Pair<Table> tables,
            TableReplication replication,
            Layout layout,
            List<ColumnPlan> values,
            Pair<String> rowFilter,
            ScanPlan scan) {
        return new TablePlan(
                runSettings,
                tableSettings,
                servers,
                tables,
                alias,
                replication,
                layout,
                key,
                values,
                rowFilter,
                filter,
                zones,
                keyComputedOtherwise,
                scan,
                findings,
                notes);
    }

    public TableResult result(
            Method method, Counts counts, Duration elapsed, List<Note> moreNotes, Iterable<Difference> differences) {
        List<Note> allNotes = Stream.concat(notes.stream(), moreNotes.stream()).toList();
        if (!rowFilterUndecided()) {
            return new TableResult(name(), layout, method, counts, elapsed, findings, allNotes, null, differences);
        }
        Counts known = counts.plus(new Counts(0, 0, 0, 0, -counts.extra(), counts.extra()));
        Iterable<Difference> doubted = () -> StreamSupport.stream(differences.spliterator(), false)
                .map(this::asKnown)
                .iterator();
        return new TableResult(name(), layout, method, known, elapsed, findings, allNotes, null, doubted);
    }
}
