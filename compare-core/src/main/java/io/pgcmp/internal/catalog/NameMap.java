package io.pgcmp.internal.catalog;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Rename;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What side 2 calls side 1's schemas, relations and columns. Whatever no rule names keeps its name. Several schemas or
 * tables may have one name on side 2, as where it gathers them. Immutable.
 */
public final class NameMap {
    public static final NameMap NONE = new NameMap(List.of());

    /** Marks a name that side 2 has, while side 1's object of that name goes by another there. */
    private static final String OWN = " (side 2)";

    private static final String UNKNOWN_NAMES = """
            SELECT place - 1 AS place FROM unnest(%s, %s, %s) WITH ORDINALITY rule(nsp, rel, att, place)
            WHERE NOT EXISTS (
              SELECT FROM pg_namespace n WHERE nspname = nsp::name AND (rel = '' OR EXISTS (
                SELECT FROM pg_class c WHERE relnamespace = n.oid AND relname = rel::name AND (att = '' OR EXISTS (
                  SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = att::name AND attnum > 0)))))
            ORDER BY 1""";

    private final List<Rename> rules;
    private final Map<String, String> schemas = new LinkedHashMap<>();
    private final Map<TableName, TableName> tables = new LinkedHashMap<>();
    private final Map<TableName, List<TableName>> tablesBySide2 = new HashMap<>();
    private final Map<TableName, Map<String, String>> columns = new HashMap<>();

    /** Fails if the rules give one thing two names. */
    public NameMap(List<Rename> rules) {
        this.rules = List.copyOf(rules);
        withParts(1).forEach(rule -> put(schemas, rule.side1().get(0), newName(rule), rule));
        withParts(2).forEach(rule -> {
            String schema = rule.side2().size() == 2
                    ? rule.side2().get(0)
                    : schema(rule.side1().get(0));
            put(tables, oldTable(rule), new TableName(schema, newName(rule)), rule);
        });
        tables.forEach((one, two) ->
                tablesBySide2.computeIfAbsent(two, name -> new ArrayList<>()).add(one));
        withParts(3)
                .forEach(rule -> put(
                        columns.computeIfAbsent(oldTable(rule), table -> new HashMap<>()),
                        rule.side1().get(2),
                        newName(rule),
                        rule));
    }

    private Stream<Rename> withParts(int count) {
        return rules.stream().filter(rule -> rule.side1().size() == count);
    }

    private static TableName oldTable(Rename rule) {
        return new TableName(rule.side1().get(0), rule.side1().get(1));
    }

    private static String newName(Rename rule) {
        return rule.side2().get(rule.side2().size() - 1);
    }

    private static <T> void put(Map<T, T> names, T side1, T side2, Rename rule) {
        T earlier = names.put(side1, side2);
        if (earlier != null && !earlier.equals(side2)) {
            throw new PgcmpException(rule.oldName() + " is given two names on side 2: " + earlier + " and " + side2);
        }
    }

    public List<Rename> rules() {
        return rules;
    }

    /** A misspelt rule would leave its object to be compared with a namesake. Reads in side 1's open transaction. */
    public void requireOnSide1(Session session) {
        if (rules.isEmpty()) {
            return;
        }
        List<ResultRow> unknown = session.query(UNKNOWN_NAMES.formatted(parts(0), parts(1), parts(2)));
        if (!unknown.isEmpty()) {
            Rename rule = rules.get((int) unknown.get(0).number("place"));
            String kind = List.of("schema", "table", "column").get(rule.side1().size() - 1);
            throw new PgcmpException(kind + " " + rule.oldName() + " of --map does not exist on side 1")
                    .hint(
                            "Write side 1's name first, with its schema, as in public.a=shop.b or public.a.user_id=userid."
                                    + " Capital letters need double quotes.");
        }
    }

    private String parts(int place) {
        return Sql.array(rules.stream()
                .map(rule -> place < rule.side1().size() ? rule.side1().get(place) : "")
                .toList());
    }

    /** Side 2's name for a schema of side 1. */
    public String schema(String side1) {
        return schemas.getOrDefault(side1, side1);
    }

    /** Side 2's name for a table, view or sequence of side 1. A rule for it goes before one for its schema. */
    public TableName table(TableName side1) {
        return tables.getOrDefault(side1, new TableName(schema(side1.schema()), side1.name()));
    }

    /** Whether a rule of its own gives the table another name than its schema's rule would. */
    public boolean renamesAlone(TableName side1) {
        return !table(side1).equals(new TableName(schema(side1.schema()), side1.name()));
    }

    /**
     * The name by which a relation of side 2 is paired and reported. No two relations get the same one.
     *
     * @param onSide1 whether side 1 has a relation, to choose among several that map to this one
     */
    public TableName tableOnSide1(TableName side2, Predicate<TableName> onSide1) {
        List<TableName> names = tablesOnSide1(side2);
        for (TableName name : names) {
            if (onSide1.test(name)) {
                return name;
            }
        }
        if (!names.isEmpty()) {
            return names.get(0);
        }
        List<String> sources = schemasOnSide1(side2.schema());
        return sources.isEmpty()
                ? new TableName(side2.schema() + OWN, side2.name())
                : new TableName(sources.get(0), side2.name() + OWN);
    }

    /** Every name of side 1 that maps to a relation of side 2, whether or not side 1 has such a relation. */
    public List<TableName> tablesOnSide1(TableName side2) {
        if (rules.isEmpty()) {
            return List.of(side2);
        }
        Stream<TableName> bySchema = schemasOnSide1(side2.schema()).stream()
                .map(schema -> new TableName(schema, side2.name()))
                .filter(name -> table(name).equals(side2));
        return Stream.concat(tablesBySide2.getOrDefault(side2, List.of()).stream(), bySchema)
                .distinct()
                .toList();
    }

    private List<String> schemasOnSide1(String side2) {
        return Stream.concat(schemas.keySet().stream(), Stream.of(side2))
                .filter(name -> schema(name).equals(side2))
                .toList();
    }

    /**
     * The names of a table's columns. A partition or child has those of the tables above it.
     *
     * @param ancestors on side 1, nearest first
     */
    public ColumnNames columns(TableName side1, List<TableName> ancestors) {
        if (columns.isEmpty()) {
            return ColumnNames.SAME;
        }
        Map<String, String> renamed = new HashMap<>(columns.getOrDefault(side1, Map.of()));
        ancestors.forEach(above -> columns.getOrDefault(above, Map.of()).forEach(renamed::putIfAbsent));
        renamed.entrySet().removeIf(entry -> entry.getKey().equals(entry.getValue()));
        if (Set.copyOf(renamed.values()).size() < renamed.size()) {
            throw new PgcmpException("--map gives two columns of table \"" + side1 + "\" one name on side 2");
        }
        return new ColumnNames(Collections.unmodifiableMap(renamed));
    }

    /** The columns of one table whose names differ, from side 1's name to side 2's. */
    public record ColumnNames(Map<String, String> renamed) {
        public static final ColumnNames SAME = new ColumnNames(Map.of());

        public String onSide2(String side1) {
            return renamed.getOrDefault(side1, side1);
        }

        /** The name by which a column of side 2 is paired and reported. No two columns get the same one. */
        public String onSide1(String side2) {
            for (Map.Entry<String, String> column : renamed.entrySet()) {
                if (column.getValue().equals(side2)) {
                    return column.getKey();
                }
            }
            return renamed.containsKey(side2) ? side2 + OWN : side2;
        }
    }
}
