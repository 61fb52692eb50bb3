package io.pgcmp.internal.schema;

import static io.pgcmp.internal.schema.PrintedSql.isAt;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding.ObjectKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites side 1's definitions in the names that {@code --map} gives for side 2. Servers print each name outside
 * {@code pg_catalog} with its schema, so a schema or a table is known wherever it stands. A column is known after its
 * table's name or alias, and by itself in what belongs to its table.
 */
final class MappedNames {
    private final NameMap map;

    /** The renamed columns of each table. */
    private final Map<TableName, Map<String, String>> columns = new HashMap<>();

    private MappedNames(NameMap map, Definitions side1) {
        this.map = map;
        for (Definition table : side1.all()) {
            if (table.isRelation()) {
                List<TableName> ancestors = new ArrayList<>();
                for (Definition above = table.parent(); above != null; above = above.parent()) {
                    ancestors.add(relationName(above));
                }
                TableName name = relationName(table);
                columns.put(name, map.columns(name, ancestors).renamed());
            }
        }
    }

    static Definitions apply(NameMap map, Definitions side1) {
        if (map.rules().isEmpty()) {
            return side1;
        }
        MappedNames names = new MappedNames(map, side1);
        return Definitions.linking(side1.all().stream().map(names::mapped).toList());
    }

    static TableName relationName(Definition relation) {
        List<SqlTerm> parts = SqlTerm.parse(relation.name());
        return new TableName(
                SqlTerm.unquoted(parts.get(0).text()),
                SqlTerm.unquoted(parts.get(2).text()));
    }

    private Definition mapped(Definition definition) {
        Definition whole = definition;
        while (whole != null && (!whole.isRelation() || whole.kind() == ObjectKind.SEQUENCE)) {
            whole = whole.parent();
        }
        TableName table = whole == null ? null : relationName(whole);
        return definition.mapped((name, value) -> {
            if (name == Property.NAME) {
                return mappedName(definition, value, table);
            }
            if (name == Property.SCHEMA) {
                return definition.isRelation()
                        ? map.table(relationName(definition)).schema()
                        : schemaOf(definition, value, table);
            }
            if (name.equals("in schema")) {
                return TableName.shown(map.schema(SqlTerm.unquoted(value)));
            }
            boolean isSql = name == Property.CREATION
                    || (name instanceof String attribute && !AttributeRules.isVerbatim(attribute));
            return isSql ? rewrite(value, table) : value;
        });
    }

    /** An index and an owned sequence lie in their table's schema. */
    private String schemaOf(Definition definition, String schema, @Nullable TableName table) {
        return definition.kind() == ObjectKind.INDEX && table != null
                ? map.table(table).schema()
                : map.schema(schema);
    }

    private String mappedName(Definition definition, String name, @Nullable TableName table) {
        return switch (definition.kind()) {
            case SCHEMA -> TableName.shown(map.schema(definition.require(Property.SCHEMA)));
            case COLUMN -> rewrite(name, table);
            case INDEX -> {
                String schema = schemaOf(definition, definition.require(Property.SCHEMA), table);
                yield new TableName(schema, relationName(definition).name()).toString();
            }
            case DEFAULT_PRIVILEGE -> {
                String schema = definition.get(Property.SCHEMA);
                yield schema == null
                        ? name
                        : name.replace(
                                " IN SCHEMA " + TableName.shown(schema) + " ",
                                " IN SCHEMA " + TableName.shown(map.schema(schema)) + " ");
            }
            default -> definition.hasWholeName() ? rewrite(name, null) : name;
        };
    }

    private String rewrite(String sql, @Nullable TableName own) {
        List<MatchResult> tokens = SqlTerm.TOKEN.matcher(sql).results().toList();
        List<String> words =
                new ArrayList<>(tokens.stream().map(MatchResult::group).toList());
        rename(words, own);
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (int at = 0; at < tokens.size(); at++) {
            result.append(sql, copied, tokens.get(at).start()).append(words.get(at));
            copied = tokens.get(at).end();
        }
        return result.append(sql, copied, sql.length()).toString();
    }

    private void rename(List<String> words, @Nullable TableName own) {
        List<String> names = words.stream().map(SqlTerm::unquoted).toList();
        Map<String, TableName> qualifiers = qualifiers(names, own);
        TableName queried = queriedTable(names);
        TableName current = queried != null ? queried : own;
        for (int at = 0; at < words.size(); at++) {
            String name = names.get(at);
            if (words.get(at).startsWith("'")
                    && isAt(names, at + 1, "::")
                    && at + 2 < names.size()
                    && names.get(at + 2).startsWith("reg")) {
                words.set(at, "'" + rewrite(name.substring(1, name.length() - 1), null) + "'");
            } else if (isAt(names, at + 1, ".") && at + 2 < names.size()) {
                TableName relation = new TableName(name, names.get(at + 2));
                TableName qualified = qualifiers.get(name);
                if (qualified != null
                        && !columns.containsKey(relation)
                        && !isAt(names, at - 1, "::")
                        && !isAt(names, at + 3, "(")) {
                    boolean isAlias = !qualified.name().equals(name);
                    replace(words, at, isAlias ? name : map.table(qualified).name());
                    replace(words, at + 2, column(qualified, names.get(at + 2)));
                } else {
                    TableName mapped = isAt(names, at + 3, "(") && !columns.containsKey(relation)
                            ? new TableName(map.schema(name), relation.name())
                            : map.table(relation);
                    replace(words, at, mapped.schema());
                    replace(words, at + 2, mapped.name());
                    // As in REFERENCES t(a), and in a column's whole name.
                    current = queried == null && columns.containsKey(relation) ? relation : current;
                }
                at += isAt(names, at + 3, ".") ? 3 : 2;
            } else if (!isAt(names, at + 1, "(") && !isAt(names, at - 1, "::") && !isAt(names, at - 1, "AS")) {
                replace(words, at, column(current, name));
            }
        }
    }

    /** The table in a view's outermost FROM, whose columns are printed without its name since 16. */
    private @Nullable TableName queriedTable(List<String> names) {
        int depth = 0;
        for (int at = 0; at + 3 < names.size(); at++) {
            depth += isAt(names, at, "(") ? 1 : isAt(names, at, ")") ? -1 : 0;
            TableName relation = new TableName(names.get(at + 1), names.get(at + 3));
            if (depth == 0 && (isAt(names, at, "FROM") || isAt(names, at, "ONLY")) && columns.containsKey(relation)) {
                return relation;
            }
        }
        return null;
    }

    /** The table that each name before a column stands for: its own, an alias, or NEW and OLD. */
    private Map<String, TableName> qualifiers(List<String> names, @Nullable TableName own) {
        Map<String, TableName> qualifiers = new HashMap<>();
        if (own != null && Stream.of("TRIGGER", "RULE", "SELECT").anyMatch(names::contains)) {
            List.of("new", "old", own.name()).forEach(name -> qualifiers.put(name, own));
        }
        for (int at = 0; at + 2 < names.size(); at++) {
            TableName relation = new TableName(names.get(at), names.get(at + 2));
            if (isAt(names, at + 1, ".") && columns.containsKey(relation)) {
                boolean hasAlias = at + 3 < names.size()
                        && Character.isLowerCase(names.get(at + 3).charAt(0));
                qualifiers.put(hasAlias ? names.get(at + 3) : relation.name(), relation);
            }
        }
        return qualifiers;
    }

    private String column(@Nullable TableName table, String name) {
        return table == null ? name : columns.getOrDefault(table, Map.of()).getOrDefault(name, name);
    }

    private static void replace(List<String> words, int at, String name) {
        if (!SqlTerm.unquoted(words.get(at)).equals(name)) {
            words.set(at, TableName.shown(name));
        }
    }
}
