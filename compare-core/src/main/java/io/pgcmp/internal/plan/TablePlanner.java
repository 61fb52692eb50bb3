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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Makes the plan for one table: matches its columns by name and chooses its key. */
public final class TablePlanner {
    private final RunSettings runSettings;
    private final TableSettings settings;
    private final Pair<ServerFacts> servers;
    private final Pair<DatabaseFacts> databases;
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
            Pair<DatabaseFacts> databases,
            Pair<Table> tables,
            TableReplication replication) {
        this.runSettings = runSettings;
        this.settings = settings;
        this.servers = servers;
        this.databases = databases;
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
                        plan.runSettings(), settings, plan.servers(), databases, plan.tables(), plan.replication())
                .plan(plan.tables().side1().name().name(), "");
        sessions.each(Session::commit);
        return whole;
    }

    /**
     * Makes the plan, once.
     *
     * @param selectedName the unqualified name of the selected table, of which this may be a part
     * @param condition what rows must meet besides {@code --filter}; may be empty
     */
    TablePlan plan(String selectedName, String condition) {
        if (servers.map(ServerFacts::instance).same() && tables.map(Table::name).same()) {
            throw new PgcmpException("both sides are the same table of the same database")
                    .hint("Check --dsn1 and --dsn2. To compare two tables of one database, add --table2 or --map.");
        }
        List<String> listed = named(settings.columns(), Options.COLUMNS);
        List<String> givenKey = named(settings.key(), Options.KEY);
        Map<String, Column> wanted = wantedColumns(name -> listed.contains(name) || givenKey.contains(name));
        List<String> key = chooseKey(givenKey, wanted.keySet());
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
            Column other = tables.side2().column(column.name()).orElse(null);
            if (other == null) {
                findings.add(new ColumnFindings(tables, column).missing());
            } else if (!asked && !sends(column) && !isRenamed(column) && !canBeKeptEqual(other, key)) {
                findings.add(new ColumnFindings(tables, column).unfilled());
            } else {
                Pair<Column> pair = new Pair<>(column, other);
                Pair<ColumnExpression> expressions = forms.of(pair);
                String rescaled = conversions.rescaled(pair.map(Column::type), column.sql());
                compared.put(column.name(), new ColumnPlan(pair, expressions, rescaled));
            }
        }
        requireReadable(compared.values());
        List<ColumnPlan> keyColumns =
                key.stream().map(name -> requireNonNull(compared.get(name))).toList();
        List<ColumnPlan> others = new ArrayList<>(compared.values());
        others.removeIf(column -> key.contains(column.name()));
        Pair<String> rowFilter = new Pair<>(
                replication.rowFilter(),
                new RowFilter(servers, databases, conversions).onSide2(replication, tables, notes::add));
        notes.addAll(PlanNotes.onTable(tables, key, compared.values(), conversions.zonesUsed()));
        notes.addAll(PlanNotes.onScope(settings, runSettings.keysOnly(), leftOut));

        notes.addAll(replication.notes());
        findings.addAll(replication.findings());
        List<ColumnPlan> identifying = key.isEmpty() ? List.copyOf(others) : keyColumns;
        return new TablePlan(
                runSettings,
                settings,
                servers,
                tables,
                Sql.name(selectedName),
                replication,
                layout(keyColumns, others),
                identifying,
                key.isEmpty() ? List.of() : List.copyOf(others),
                rowFilter,
                Sql.and(settings.filter(), condition),
                conversions.zonesUsed(),
                identifying.stream().anyMatch(this::mayComputeOtherwise),
                ScanPlan.PLAIN,
                List.copyOf(findings),
                List.copyOf(notes));
    }

    /** Side 1's columns that are neither excluded nor unpublished; one that the user names counts as published. */
    private Map<String, Column> wantedColumns(Predicate<String> asked) {
        Set<String> excluded = new HashSet<>();
        settings.excludedColumns()
                .forEach(typed -> tables.side1().columnMeantBy(typed).ifPresent(excluded::add));

        Map<String, Column> wanted = new LinkedHashMap<>();
        for (Column column : tables.side1().columns()) {
            if (excluded.contains(column.name())) {
                if (asked.test(column.name())) {
                    throw new PgcmpException("column " + column.sql() + " is both asked for and excluded");
                }
                leftOut.add(column);
            } else if (asked.test(column.name()) || sends(column) || isRenamed(column) || followsFromSent(column)) {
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
    private boolean followsFromSent(Column column) {
        return column.generated()
                && tables.side2().column(column.name()).isPresent()
                && tables.side1().columns().stream()
                        .filter(input -> !input.generated() && !sends(input))
                        .noneMatch(input -> new DeparsedExpression(
                                        databases.side1().generation(tables.side1(), column))
                                .mentions(input));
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

    private boolean mayComputeOtherwise(ColumnPlan column) {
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

    private List<String> named(List<String> typedNames, Option<?> option) {
        Set<String> names = new LinkedHashSet<>();
        for (String typed : typedNames) {
            names.add(tables.side1()
                    .columnMeantBy(typed)
                    .orElseThrow(() ->
                            new PgcmpException("column \"" + typed + "\" of " + option + " does not exist on side 1")));
        }
        return List.copyOf(names);
    }

    private List<String> chooseKey(List<String> given, Set<String> wanted) {
        Predicate<String> usable =
                name -> wanted.contains(name) && tables.side2().column(name).isPresent();

        for (String name : given) {
            if (!usable.test(name)) {
                throw new PgcmpException("column " + Sql.name(name) + " of --key does not exist on side 2");
            }
        }
        if (!given.isEmpty()) {
            return given;
        }
        for (Table.UniqueKey index : tables.side1().uniqueKeys()) {
            if (index.columns().stream()
                    .map(name -> tables.side1().column(name).orElseThrow())
                    .allMatch(column -> usable.test(column.name()) && column.notNull() && sends(column))) {
                return List.copyOf(new LinkedHashSet<>(index.columns()));
            }
        }
        return List.of();
    }

    private void requireReadable(Collection<ColumnPlan> columns) {
        for (Side side : Side.values()) {
            List<String> denied = new ArrayList<>();
            for (ColumnPlan each : columns) {
                Column column = each.columns().get(side);
                if (!column.readable()) {
                    denied.add(column.sql());
                }
            }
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
        List<String> keyNames = key.stream().map(ColumnPlan::name).toList();
        List<String> otherNames = others.stream().map(ColumnPlan::name).toList();
        Map<String, String> renamed = new TreeMap<>(tables.side2().columnNames().renamed());
        renamed.keySet().removeIf(name -> !keyNames.contains(name) && !otherNames.contains(name));
        return new Layout(
                keyNames,
                key.stream()
                        .filter(column -> column.types().both(DataType::isNumber))
                        .map(ColumnPlan::name)
                        .toList(),
                key.size() == 1 && key.get(0).types().both(DataType::isInteger),
                otherNames,
                tables.map(Table::name).same() ? null : tables.side2().name().toString(),
                renamed,
                (key.isEmpty() ? others : key)
                        .stream().map(TablePlanner::keyType).toList());
    }

    private static String keyType(ColumnPlan column) {
        Pair<String> types = column.columns().map(TablePlanner::spelling);
        return types.same() ? types.side1() : types.side1() + " / " + types.side2();
    }

    /** A wider integer or text spells its values as before. An enum or a composite with other labels may not. */
    private static String spelling(Column column) {
        DataType type = column.type();
        String name = type.isInteger() ? "integer" : type.is("varchar") ? "text" : column.declared();
        return type.allLabels().isEmpty() ? name : name + " " + type.allLabels();
    }
}
