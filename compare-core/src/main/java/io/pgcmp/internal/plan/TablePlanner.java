package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.DatabaseFacts;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.types.ColumnExpression;
import io.pgcmp.internal.plan.types.ColumnExpressions;
import io.pgcmp.internal.plan.types.DeparsedExpression;
import io.pgcmp.internal.plan.types.TypeConversions;
import io.pgcmp.internal.plan.types.ValueTransfer;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Note;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes the plan for one table: matches its columns by name and chooses its key. */
public final class TablePlanner {
    private final RunSettings runSettings;
    private final TableSettings settings;
    private final Pair<ServerFacts> servers;
    private final Pair<Table> tables;
    private final TableReplication replication;
    private final List<Finding> findings = new ArrayList<>();
    private final List<Note> notes = new ArrayList<>();

    /** The columns that the user's options leave out. */
    private final List<Column> leftOut = new ArrayList<>();

    TablePlanner(
            RunSettings runSettings,
            TableSettings settings,
            Pair<ServerFacts> servers,
            Pair<Table> tables,
            TableReplication replication) {
        this.runSettings = runSettings;
        this.settings = settings;
        this.servers = servers;
        this.tables = tables;
        this.replication = replication;
    }

    /** The table's plan as it would be without {@code --columns} and {@code --exclude-columns}. */
    public static TablePlan withAllColumns(SessionPair sessions, TablePlan plan) {
        TableSettings settings = plan.tableSettings().withAllColumns();
        if (settings.equals(plan.tableSettings())) {
            return plan;
        }
        sessions.each(session ->
                session.begin(SessionSettings.plain(plan.runSettings().lockTimeout()), ""));
        Pair<DatabaseFacts> databases = Pair.of(side -> new DatabaseFacts(() -> sessions.get(side)));
        TablePlan whole = new TablePlanner(
                        plan.runSettings(), settings, plan.servers(), plan.tables(), plan.replication())
                .plan(plan.tables().side1().name().name(), "", databases);
        sessions.each(Session::commit);
        return whole;
    }

    /**
     * Makes the plan, once.
     *
     * @param selectedName the unqualified name of the selected table, of which this may be a part
     * @param condition what rows must meet besides {@code --filter}; may be empty
     */
    TablePlan plan(String selectedName, String condition, Pair<DatabaseFacts> databases) {
        if (servers.map(ServerFacts::instance).same() && tables.map(Table::name).same()) {
            throw new PgcmpException("both sides are the same table of the same database")
                    .hint("Check --dsn1 and --dsn2. To compare two tables of one database, add --table2 or --map.");
        }
        Map<String, Column> wanted = wantedColumns(databases.side1());
        List<String> key = chooseKey(wanted.keySet());
        Set<String> listed = new HashSet<>(named(settings.columns(), Options.COLUMNS));
        TypeConversions conversions = new TypeConversions(
                servers, new ValueTransfer(settings.timeZone(), runSettings.asIs(), servers, replication, databases));
        ColumnExpressions forms = new ColumnExpressions(servers, conversions);
        Map<String, ColumnPlan> compared = new LinkedHashMap<>();
        for (Column column : wanted.values()) {
            boolean asked = listed.contains(column.name()) || key.contains(column.name());
            if (!asked && !listed.isEmpty()) {
                leftOut.add(column);
                continue;
            }
            Optional<Pair<Column>> pair = tables.side2().column(column.name()).map(other -> new Pair<>(column, other));
            if (pair.isEmpty()) {
                findings.add(new ColumnFindings(tables, column).missing());
            } else if (!asked
                    && !sends(column)
                    && !isRenamed(column)
                    && !canBeKeptEqual(pair.get().side2(), key)) {
                findings.add(new ColumnFindings(tables, column).unfilled());
            } else {
                Pair<ColumnExpression> expressions = forms.of(pair.get());
                String rescaled = conversions.rescaled(pair.get().map(Column::type), column.sql());
                compared.put(column.name(), new ColumnPlan(pair.get(), expressions, rescaled));
            }
        }
        requireReadable(compared.values());
        List<ColumnPlan> keyColumns =
                key.stream().map(name -> requireNonNull(compared.get(name))).toList();
        List<ColumnPlan> others = compared.values().stream()
                .filter(column -> !key.contains(column.name()))
                .toList();
        Pair<String> rowFilter = new Pair<>(
                replication.rowFilter(),
                new RowFilter(servers, databases, conversions).onSide2(replication, tables, notes::add));
        notes.addAll(PlanNotes.onTable(tables, key, compared.values(), conversions.zonesUsed()));
        notes.addAll(PlanNotes.onScope(settings.filter(), runSettings.keysOnly(), leftOut));
        if (settings.ignoresExtra()) {
            notes.add(Note.Code.EXTRA_IGNORED.note("rows that only side 2 has are ignored"));
        }
        notes.addAll(replication.notes());
        findings.addAll(replication.findings());
        List<ColumnPlan> identifying = key.isEmpty() ? others : keyColumns;
        return new TablePlan(
                runSettings,
                settings,
                servers,
                tables,
                Sql.name(selectedName),
                replication,
                layout(keyColumns, others),
                identifying,
                key.isEmpty() ? List.of() : others,
                rowFilter,
                Sql.and(settings.filter(), condition),
                conversions.zonesUsed(),
                identifying.stream().anyMatch(column -> mayComputeOtherwise(column, databases)),
                ScanPlan.PLAIN,
                List.copyOf(findings),
                List.copyOf(notes));
    }

    /** Side 1's columns that are neither excluded nor unpublished; one that the user names counts as published. */
    private Map<String, Column> wantedColumns(DatabaseFacts side1) {
        Set<String> excluded = new HashSet<>();
        settings.excludedColumns()
                .forEach(typed -> NameList.find(typed, names()).ifPresent(excluded::add));
        Set<String> asked = new HashSet<>(named(settings.columns(), Options.COLUMNS));
        asked.addAll(named(settings.key(), Options.KEY));
        Map<String, Column> wanted = new LinkedHashMap<>();
        for (Column column : tables.side1().columns()) {
            if (excluded.contains(column.name())) {
                if (asked.contains(column.name())) {
                    throw new PgcmpException("column " + column.sql() + " is both asked for and excluded");
                }
                leftOut.add(column);
            } else if (asked.contains(column.name())
                    || sends(column)
                    || isRenamed(column)
                    || followsFromSent(column, side1)) {
                wanted.put(column.name(), column);
            } else {
                notes.add(Note.Code.UNPUBLISHED_COLUMN.note(
                        "column " + column.sql() + " is not published, so it is not compared"));
            }
        }
        if (wanted.isEmpty() && !excluded.isEmpty()) {
            throw new PgcmpException("every column is excluded");
        }
        return wanted;
    }

    /** No publication brings a column under another name, so its column list says nothing of such a one. */
    private boolean isRenamed(Column column) {
        return tables.side2().columnNames().renamed().containsKey(column.name());
    }

    private boolean sends(Column column) {
        return replication.sends(column, servers.side1().majorVersion());
    }

    /** Whether it is a generated column that side 2 has too, with all that it takes to compute it. */
    private boolean followsFromSent(Column column, DatabaseFacts side1) {
        return column.generated()
                && tables.side2().column(column.name()).isPresent()
                && tables.side1().columns().stream()
                        .filter(input -> !input.generated() && !sends(input))
                        .noneMatch(input ->
                                new DeparsedExpression(side1.generation(tables.side1(), column)).mentions(input));
    }

    /**
     * Unless side 2 has a primary key or replica identity index, the apply worker finds a row by all its columns, and
     * expects NULL in a plain one that is not sent. If a repair filled that column, updates and deletes would no longer
     * find their rows.
     */
    private boolean canBeKeptEqual(Column onSide2, List<String> key) {
        return onSide2.generated()
                || (!key.isEmpty()
                        && tables.side2().uniqueKeys().stream()
                                .anyMatch(index -> index.identity() && !index.deferrable()));
    }

    private boolean mayComputeOtherwise(ColumnPlan column, Pair<DatabaseFacts> databases) {
        if (!column.columns().both(Column::generated)) {
            return false;
        }
        Pair<DeparsedExpression> expressions = Pair.of(side -> new DeparsedExpression(databases
                        .get(side)
                        .generation(tables.get(side), column.columns().get(side)))
                .onSide1(tables.get(side).columnNames()));
        return !expressions.map(DeparsedExpression::unquoted).same()
                || expressions.side1().usesOwnObjects();
    }

    private List<String> names() {
        return tables.side1().columns().stream().map(Column::name).toList();
    }

    private List<String> named(List<String> typedNames, Option<?> option) {
        return typedNames.stream()
                .map(typed -> NameList.find(typed, names())
                        .orElseThrow(() -> new PgcmpException(
                                "column \"" + typed + "\" of " + option + " does not exist on side 1")))
                .distinct()
                .toList();
    }

    private List<String> chooseKey(Set<String> wanted) {
        Predicate<String> usable =
                name -> wanted.contains(name) && tables.side2().column(name).isPresent();
        List<String> given = named(settings.key(), Options.KEY);
        for (String name : given) {
            if (!usable.test(name)) {
                throw new PgcmpException("column " + Sql.name(name) + " of --key does not exist on side 2");
            }
        }
        if (!given.isEmpty()) {
            return given;
        }
        return tables.side1().uniqueKeys().stream()
                .map(Table.UniqueKey::columns)
                .filter(columns -> columns.stream()
                        .map(name -> tables.side1().column(name).orElseThrow())
                        .allMatch(column -> usable.test(column.name()) && column.notNull() && sends(column)))
                .map(columns -> columns.stream().distinct().toList())
                .findFirst()
                .orElse(List.of());
    }

    private void requireReadable(Collection<ColumnPlan> columns) {
        for (Side side : Side.values()) {
            List<String> denied = columns.stream()
                    .map(column -> column.columns().get(side))
                    .filter(column -> !column.readable())
                    .map(Column::sql)
                    .toList();
            if (!denied.isEmpty()) {
                boolean all = denied.size() == columns.size();
                throw new PgcmpException("permission denied on " + side + " for "
                                + (all ? "table " + tables.get(side).name() : "columns " + String.join(", ", denied)))
                        .hint("GRANT SELECT on the table"
                                + (all ? "." : ", or leave them out with --exclude-columns."));
            }
        }
    }

    private Layout layout(List<ColumnPlan> key, List<ColumnPlan> others) {
        Map<String, String> renamed = new TreeMap<>(tables.side2().columnNames().renamed());
        renamed.keySet()
                .retainAll(Stream.concat(key.stream(), others.stream())
                        .map(ColumnPlan::name)
                        .toList());
        return new Layout(
                key.stream().map(ColumnPlan::name).toList(),
                key.stream()
                        .filter(column -> column.types().both(DataType::isNumber))
                        .map(ColumnPlan::name)
                        .toList(),
                key.size() == 1 && key.get(0).types().both(DataType::isInteger),
                others.stream().map(ColumnPlan::name).toList(),
                tables.map(Table::name).same() ? null : tables.side2().name().toString(),
                renamed);
    }
}
