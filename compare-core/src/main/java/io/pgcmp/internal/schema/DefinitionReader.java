package io.pgcmp.internal.schema;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding.ObjectKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads all of one side's definitions in two round trips, and leaves the transaction open but without locks. */
final class DefinitionReader {
    /** Findings come in this order. */
    private static final List<CatalogQuery> QUERIES = Stream.of(
                    "database",
                    "roles",
                    "memberships",
                    "settings",
                    "schemas",
                    "extensions",
                    "languages",
                    "access-methods",
                    "collations",
                    "conversions",
                    "types",
                    "routines",
                    "aggregates",
                    "casts",
                    "transforms",
                    "operators",
                    "operator-families",
                    "operator-classes",
                    "text-search",
                    "foreign-data-wrappers",
                    "foreign-servers",
                    "user-mappings",
                    "tables",
                    "sequences",
                    "views",
                    "columns",
                    "constraints",
                    "indexes",
                    "statistics",
                    "triggers",
                    "rules",
                    "policies",
                    "event-triggers",
                    "extension-dependencies",
                    "grants",
                    "default-privileges",
                    "security-labels",
                    "comments",
                    "others")
            .map(CatalogQuery::named)
            .toList();

    private static final CatalogQuery BATCHES = CatalogQuery.named("batches");
    private static final CatalogQuery RELATIONS = CatalogQuery.named("relations");
    private static final CatalogQuery IMPLIED = CatalogQuery.named("implied");

    /**
     * Just after a restore the catalogs' statistics know of no user's object, and the planner would join them in nested
     * loops that take quadratic time. For the same reason no correlated subquery of these queries joins large catalogs.
     */
    private static final String PLANNER_SETTINGS = "SET LOCAL enable_nestloop = off; SET LOCAL work_mem = '32MB'; ";

    private static final Map<String, Property> PROPERTIES =
            Stream.of(Property.values()).collect(Collectors.toMap(property -> property.column, property -> property));

    private final List<Definition> definitions = new ArrayList<>();
    private final Set<String> implied = new HashSet<>();

    /** Most values are those of many objects. */
    private final Map<String, String> sharedValues = new HashMap<>();

    private DefinitionReader() {}

    /** Printing a definition waits for its table's lock, so those of the tables that are not selected are not printed. */
    static Definitions read(Session session, int commonVersion, SchemaSettings settings) {
        Predicate<TableName> selected =
                name -> !settings.excludes(session.side(), name) && settings.selectsSchemaOf(session.side(), name);
        List<List<ResultRow>> first = session.begin(
                SessionSettings.plain(settings.lockTimeout()),
                PLANNER_SETTINGS + BATCHES.text() + "; " + RELATIONS.text());
        int batches = (int) first.get(0).get(0).number("batches");
        List<String> unselected = first.get(1).stream()
                .filter(row -> !selected.test(new TableName(row.text("schema"), row.text("name"))))
                .map(row -> row.text("oid"))
                .toList();
        StringBuilder script = new StringBuilder("SAVEPOINT unlocked; ").append(IMPLIED.text());
        for (CatalogQuery any : QUERIES) {
            CatalogQuery query = any.forServer(session.majorVersion(), commonVersion, unselected);
            for (int batch = 0; batch < (query.isBatched() ? batches : 1); batch++) {
                script.append("; ").append(query.batch(batch, batches)).append("; ROLLBACK TO unlocked");
            }
        }
        DefinitionReader reader = new DefinitionReader();
        session.script(script.toString(), reader::add);
        return Definitions.linking(reader.definitions);
    }

    private void add(ResultRow row) {
        if (!row.columns().contains(Property.KIND.column)) {
            implied.add(row.text(Property.ADDRESS.column));
            return;
        }
        List<Object> values = new ArrayList<>();
        for (String column : row.columns()) {
            Property property = PROPERTIES.get(column);
            if (row.isList(column) && property != null) {
                values.add(property);
                values.add(shared(String.join("\0", row.list(column))));
            } else if (row.isList(column)) {
                row.list(column).forEach(element -> addElement(values, column, element));
            } else if (property != Property.KIND && row.optional(column) != null) {
                values.add(property == null ? column : property);
                values.add(shared(row.text(column)));
            }
        }
        ObjectKind kind = ObjectKind.valueOf(row.text(Property.KIND.column).toUpperCase(Locale.ROOT));
        boolean hasWholeName = values.contains(Property.NAME)
                && (row.columns().contains(Property.SCHEMA.column) || !values.contains(Property.PARENT));
        Definition definition = new Definition(kind, hasWholeName, values.toArray(), null);
        if (!implied.contains(definition.get(Property.ADDRESS))) {
            definitions.add(definition);
        }
    }

    private void addElement(List<Object> values, String column, String element) {
        int equals = element.indexOf('=');
        values.add(shared(column + " " + (equals < 0 ? element : element.substring(0, equals))));
        values.add(shared(element.substring(equals + 1)));
    }

    private String shared(String value) {
        return sharedValues.computeIfAbsent(value, first -> first);
    }
}
