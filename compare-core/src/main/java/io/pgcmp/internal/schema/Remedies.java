package io.pgcmp.internal.schema;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding.Attribute;
import io.pgcmp.model.Finding.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What makes side 2's object like side 1's: a statement where side 1's definition gives one, else a sentence of advice. */
final class Remedies {
    private static final String FROM_DUMP = " as pg_dump --schema-only prints it for side 1.";

    /** What CREATE OR REPLACE may refuse to change. */
    private static final Set<String> NOT_REPLACEABLE = Set.of("arguments", "result", "window", "column names");

    /** What the statement that creates an object does not say. */
    private static final String NOT_CREATED =
            "clustering|tablespace|statistics target.*|declaration|(inherit|set) option";

    private Remedies() {}

    static String ignore(Definition definition) {
        return "Compare it by hand or as a superuser, or leave it out with --ignore " + definition.kind() + ".";
    }

    static String create(Definition definition) {
        String statement = creation(definition);
        return statement != null ? statement : "Create the " + words(definition) + FROM_DUMP;
    }

    private static @Nullable String creation(Definition each) {
        return switch (each.kind()) {
            case COLUMN ->
                !isTableColumn(each)
                        ? null
                        : alterParent(each) + " ADD COLUMN " + ownName(each) + " " + each.get("type")
                                + clause(" COLLATE ", each.get("collation"), "")
                                + clause(" DEFAULT ", each.get("default"), "")
                                + clause(" GENERATED ALWAYS AS ", each.get("generation"), "")
                                + clause(" GENERATED ", each.get("identity"), " AS IDENTITY")
                                + clause(" ", each.get("nullability"), "");
            case CONSTRAINT ->
                alterParent(each) + " ADD CONSTRAINT " + ownName(each) + " " + each.get("definition")
                        + clause(" ", each.get("validity"), "");
            case INDEX ->
                "CREATE" + clause(" ", each.get("uniqueness"), "") + " INDEX " + ownName(each) + " ON "
                        + each.get("table") + " " + each.get("definition");
            case TRIGGER, RULE, STATISTICS_OBJECT -> each.get("definition");
            case POLICY ->
                "CREATE " + each.sqlName() + " AS " + each.get("mode") + " FOR " + each.get("command") + " TO "
                        + each.get("roles") + clause(" USING (", each.get("using"), ")")
                        + clause(" WITH CHECK (", each.get("with check"), ")");
            case SEQUENCE -> "CREATE " + each.sqlName() + sequenceOptions(each);
            case TYPE ->
                each.get("labels") == null
                        ? null
                        : "CREATE " + each.sqlName() + " AS ENUM (" + each.get("labels") + ")";
            case ROLE ->
                "CREATE " + each.sqlName() + " "
                        + String.join(" ", each.attributes().values());
            case MEMBERSHIP ->
                "GRANT " + each.get(Property.ROLE) + " TO "
                        + each.requireParent().name()
                        + ("true".equals(each.get("admin option")) ? " WITH ADMIN OPTION" : "");
            case COMMENT -> "COMMENT ON " + each.requireParent().sqlName() + " IS " + Sql.literal(each.get("text"));
            case SETTING, USER_MAPPING -> "Give side 2 the " + words(each) + " that side 1 has.";
            default -> each.get(Property.CREATION);
        };
    }

    static String drop(Definition each) {
        String statement = removal(each);
        return statement != null ? statement : "Remove the " + words(each) + " from side 2.";
    }

    /** What holds rows gets no statement that could be pasted without a thought. */
    private static @Nullable String removal(Definition each) {
        return switch (each.kind()) {
            case TABLE, COLUMN, SCHEMA, EXTENSION, SETTING, SECURITY_LABEL, OTHER -> null;
            case CONSTRAINT -> alterParent(each) + " DROP CONSTRAINT " + ownName(each);
            case MEMBERSHIP ->
                "REVOKE " + each.get(Property.ROLE) + " FROM "
                        + each.requireParent().name();
            case USER_MAPPING ->
                "DROP USER MAPPING " + each.get(Property.QUALIFIER) + " SERVER "
                        + each.requireParent().name();
            case COMMENT -> "COMMENT ON " + each.requireParent().sqlName() + " IS NULL";
            default -> "DROP " + each.sqlName();
        };
    }

    static String rename(Definition side1, Definition side2) {
        return (side1.kind() == ObjectKind.INDEX
                        ? "ALTER " + side2.sqlName() + " RENAME"
                        : alterParent(side2) + " RENAME CONSTRAINT " + ownName(side2))
                + " TO " + ownName(side1);
    }

    static String change(Definition side1, List<Attribute> attributes) {
        List<String> statements = new ArrayList<>();
        for (Attribute attribute : attributes) {
            String statement = alteration(side1, attribute);
            statement = statement != null ? statement : replacement(side1, attributes);
            if (statement == null) {
                return "Alter the " + words(side1) + " on side 2 to be as on side 1.";
            }
            statements.add(statement);
        }
        return String.join("; ", statements.stream().distinct().toList());
    }

    /** Makes the whole object anew, if that loses nothing and removes the differences. */
    private static @Nullable String replacement(Definition each, List<Attribute> attributes) {
        // What a parent or a constraint hands down cannot be dropped alone, and a new index would go on every
        // partition.
        if ((each.kind() != ObjectKind.COMMENT && each.get(Property.ORIGINS) != null)
                || each.get("partitions without it") != null
                || attributes.stream().anyMatch(attribute -> attribute.name().matches(NOT_CREATED))) {
            return null;
        }
        boolean replaceable = attributes.stream().noneMatch(attribute -> NOT_REPLACEABLE.contains(attribute.name()));
        return switch (each.kind()) {
            case VIEW, FUNCTION, PROCEDURE, COMMENT -> (replaceable ? "" : removal(each) + "; ") + creation(each);
            case INDEX, CONSTRAINT, TRIGGER, RULE, POLICY, STATISTICS_OBJECT, CAST, EVENT_TRIGGER, MEMBERSHIP ->
                removal(each) + "; " + creation(each);
            default -> null;
        };
    }

    private static @Nullable String alteration(Definition each, Attribute attribute) {
        String value = attribute.side1();
        String alter = "ALTER " + each.sqlName() + " ";
        if (attribute.name().equals("firing")) {
            return each.parent() == null
                    ? alter + value
                    : alterParent(each) + " " + value + " " + each.keyword() + " " + ownName(each);
        }
        return switch (each.kind()) {
            case COLUMN -> isTableColumn(each) ? columnAlteration(each, attribute) : null;
            case SEQUENCE ->
                attribute.name().equals("owned by") || attribute.name().equals("persistence")
                        ? null
                        : alter + sequenceOptions(each).strip();
            case ROLE -> alter + value;
            case EXTENSION ->
                alter
                        + (attribute.name().equals("version")
                                ? "UPDATE TO " + Sql.literal(value)
                                : "SET SCHEMA " + value);
            case CONSTRAINT ->
                attribute.name().equals("validity") && value == null
                        ? alterParent(each) + " VALIDATE CONSTRAINT " + ownName(each)
                        : null;
            case INDEX ->
                attribute.name().equals("validity")
                        ? (value == null ? "" : "On side 1: ") + "REINDEX " + each.sqlName()
                        : null;
            case TYPE -> attribute.name().equals("labels") ? addedLabels(each, attribute) : null;
            case TABLE ->
                attribute.name().equals("row security")
                        ? alter + Objects.requireNonNullElse(value, "DISABLE") + " ROW LEVEL SECURITY"
                        : null;
            default -> null;
        };
    }

    private static @Nullable String columnAlteration(Definition column, Attribute attribute) {
        String value = attribute.side1();
        String alter = alterParent(column) + " ALTER COLUMN " + ownName(column);
        return switch (attribute.name()) {
            case "type", "collation" ->
                alter + " TYPE " + column.get("type") + clause(" COLLATE ", column.get("collation"), "");
            case "default" -> alter + (value == null ? " DROP DEFAULT" : " SET DEFAULT " + value);
            case "nullability" -> alter + (value == null ? " DROP" : " SET") + " NOT NULL";
            default -> null;
        };
    }

    /** Null unless side 2 only lacks some labels. */
    private static @Nullable String addedLabels(Definition type, Attribute attribute) {
        List<String> wanted = labels(attribute.side1());
        List<String> present = labels(attribute.side2());
        if (!wanted.stream().filter(present::contains).toList().equals(present)) {
            return null;
        }
        List<String> statements = new ArrayList<>();
        for (int i = wanted.size() - 1; i >= 0; i--) {
            if (!present.contains(wanted.get(i))) {
                statements.add("ALTER " + type.sqlName() + " ADD VALUE " + wanted.get(i)
                        + (i + 1 < wanted.size() ? " BEFORE " + wanted.get(i + 1) : ""));
            }
        }
        return String.join("; ", statements);
    }

    private static List<String> labels(@Nullable String list) {
        return SqlTerm.split(SqlTerm.parse(list == null ? "" : list), ",").stream()
                .filter(label -> !label.isEmpty())
                .map(label -> String.join("", SqlTerm.flatten(label)))
                .toList();
    }

    private static String sequenceOptions(Definition each) {
        return " AS " + each.get("type") + " INCREMENT " + each.get("increment") + " MINVALUE " + each.get("minimum")
                + " MAXVALUE " + each.get("maximum") + " START " + each.get("start") + " CACHE " + each.get("cache")
                + " " + each.get("cycle");
    }

    private static boolean isTableColumn(Definition column) {
        ObjectKind whole = column.requireParent().kind();
        return whole == ObjectKind.TABLE || whole == ObjectKind.FOREIGN_TABLE;
    }

    private static String alterParent(Definition part) {
        Definition whole = part.requireParent();
        return (whole.kind() == ObjectKind.DOMAIN ? "ALTER DOMAIN " : "ALTER TABLE ") + whole.name();
    }

    /** Without a schema or a table before it. */
    private static String ownName(Definition definition) {
        List<String> parts = SqlTerm.tokens(definition.require(Property.NAME));
        return parts.get(parts.size() - 1);
    }

    private static String clause(String before, @Nullable String value, String after) {
        return value == null ? "" : before + value + after;
    }

    private static String words(Definition definition) {
        return definition.keyword().toLowerCase(Locale.ROOT);
    }
}
