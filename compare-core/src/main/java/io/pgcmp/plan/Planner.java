package io.pgcmp.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.catalog.Column;
import io.pgcmp.catalog.DatabaseFacts;
import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Table;
import io.pgcmp.catalog.Zone;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Names;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import io.pgcmp.replication.TableReplication;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Makes the plan for one table: matches its columns by name and chooses its key. */
public final class Planner {
    private final Request options;
    private final Pair<ServerFacts> servers;
    private final Pair<Table> tables;
    private final TableReplication replication;
    private final List<String> schema = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public Planner(Request options, Pair<ServerFacts> servers, Pair<Table> tables, TableReplication replication) {
        this.options = options;
        this.servers = servers;
        this.tables = tables;
        this.replication = replication;
    }

    /** Makes the plan, once. {@code condition} is what rows must meet besides {@code --filter}, and may be empty. */
    public TablePlan plan(String condition, Pair<DatabaseFacts> databases) {
        return plan(condition, side -> Zone.of(databases.get(side).session(), options));
    }

    /**
     * Makes the plan, once.
     *
     * @param condition what rows must meet besides {@code --filter}; may be empty
     * @param zones asked only if a conversion depends on a time zone
     */
    public TablePlan plan(String condition, Function<Side, Zone> zones) {
        if (servers.map(ServerFacts::instance).same() && tables.map(Table::name).same()) {
            throw new PgcmpException("both sides are the same table of the same database")
                    .hint("Check --dsn1 and --dsn2. To compare two tables of one database, add --table2.");
        }
        Map<String, Column> wanted = wantedColumns();
        List<String> key = chooseKey(wanted.keySet());
        Set<String> listed = new HashSet<>(named(Options.COLUMNS));
        Conversions conversions = new Conversions(servers, zones);
        Forms forms = new Forms(servers, conversions);
        Map<String, ColumnPlan> compared = new LinkedHashMap<>();
        for (Column column : wanted.values()) {
            if (!listed.isEmpty() && !listed.contains(column.name()) && !key.contains(column.name())) {
                continue;
            }
            tables.side2()
                    .column(column.name())
                    .ifPresentOrElse(
                            other -> {
                                Pair<Column> pair = new Pair<>(column, other);
                                compared.put(column.name(), new ColumnPlan(pair, forms.of(pair)));
                            },
                            () -> schema.add("column " + column.sql() + " does not exist on side 2"));
        }
        requireReadable(compared.values());
        List<ColumnPlan> keyColumns =
                key.stream().map(name -> requireNonNull(compared.get(name))).toList();
        List<ColumnPlan> others = compared.values().stream()
                .filter(column -> !key.contains(column.name()))
                .toList();
        Pair<String> belongs = new Pair<>(
                replication.rowFilter(), new RowFilter(servers, conversions).onSide2(replication, tables, notes::add));
        notes.addAll(Notes.onTable(tables, key, compared.values(), conversions.zonesUsed()));
        notes.addAll(replication.notes());
        schema.addAll(replication.faults());
        return new TablePlan(
                options,
                servers,
                tables,
                replication,
                layout(keyColumns, others),
                key.isEmpty() ? others : keyColumns,
                key.isEmpty() ? List.of() : others,
                belongs,
                Sql.and(options.find(Options.FILTER).orElse(""), condition),
                conversions.zonesUsed(),
                List.copyOf(schema),
                List.copyOf(notes));
    }

    /** Side 1's columns that are neither excluded nor unpublished; one that the user names counts as published. */
    private Map<String, Column> wantedColumns() {
        Set<String> excluded = new HashSet<>();
        options.names(Options.EXCLUDE_COLUMNS)
                .forEach(typed -> Names.find(typed, names()).ifPresent(excluded::add));
        Set<String> asked = new HashSet<>(named(Options.COLUMNS));
        asked.addAll(named(Options.KEY));
        Map<String, Column> wanted = new LinkedHashMap<>();
        for (Column column : tables.side1().columns()) {
            if (excluded.contains(column.name())) {
                if (asked.contains(column.name())) {
                    throw new PgcmpException("column " + column.sql() + " is both asked for and excluded");
                }
            } else if (asked.contains(column.name())
                    || replication.sends(column, servers.side1().majorVersion())) {
                wanted.put(column.name(), column);
            } else {
                notes.add("column " + column.sql() + " is not published, so it is not compared");
            }
        }
        if (wanted.isEmpty() && !excluded.isEmpty()) {
            throw new PgcmpException("every column is excluded");
        }
        return wanted;
    }

    private List<String> names() {
        return tables.side1().columns().stream().map(Column::name).toList();
    }

    private List<String> named(Option<List<String>> option) {
        return options.names(option).stream()
                .map(typed -> Names.find(typed, names())
                        .orElseThrow(() -> new PgcmpException(
                                "column \"" + typed + "\" of " + option + " does not exist on side 1")))
                .distinct()
                .toList();
    }

    private List<String> chooseKey(Set<String> wanted) {
        Predicate<String> usable =
                name -> wanted.contains(name) && tables.side2().column(name).isPresent();
        List<String> given = named(Options.KEY);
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
                        .allMatch(name -> usable.test(name)
                                && tables.side1().column(name).orElseThrow().notNull()))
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
        return new Layout(
                key.stream().map(ColumnPlan::name).toList(),
                key.stream()
                        .filter(column ->
                                column.columns().both(each -> each.type().isNumber()))
                        .map(ColumnPlan::name)
                        .toList(),
                key.size() == 1 && key.get(0).columns().both(each -> each.type().isInteger()),
                others.stream().map(ColumnPlan::name).toList(),
                tables.map(Table::name).same() ? null : tables.side2().name().toString());
    }
}
