package io.pgcmp.internal.schema;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.internal.schema.PrintedSql.Likeness;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.Attribute;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Finding.Severity;
import io.pgcmp.model.Pair;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says how one object differs between the sides, whatever else differs. */
final class DefinitionRule {
    static final String EXISTS = "exists";

    private final Pair<Integer> versions;
    private final PrintedSql sql;
    private final Set<ObjectKind> ignored;

    DefinitionRule(Pair<Integer> versions, Set<ObjectKind> ignored) {
        this.versions = versions;
        this.sql = new PrintedSql(versions);
        this.ignored = ignored;
    }

    /**
     * Null if nothing but the owner differs.
     *
     * @param more a difference that the object's own attributes do not show
     */
    @Nullable
    Finding compare(DefinitionPair pair, @Nullable Attribute more) {
        Definition side1 = pair.side1();
        Definition side2 = pair.side2();
        if (pair.either().get(Property.ACL) != null) {
            Privileges privileges = new Privileges(pair, !sql.straddles(17));
            List<Attribute> attributes = privileges.attributes();
            return attributes.isEmpty()
                    ? null
                    : finding(pair, Severity.BLOCKER, describe(attributes), privileges.remedy(), attributes);
        }
        if (side1 == null || side2 == null) {
            return oneSided(pair);
        }
        String unreadable = side1.get(Property.UNREADABLE) != null
                ? side1.get(Property.UNREADABLE)
                : side2.get(Property.UNREADABLE);
        if (unreadable != null) {
            return finding(pair, Severity.UNDECIDED, "not compared: " + unreadable, Remedies.ignore(side1), List.of());
        }
        List<Attribute> attributes = differences(side1, side2, Likeness.DIFFERENT);
        if (more != null) {
            attributes.add(more);
        }
        if (!attributes.isEmpty()) {
            Severity severity = isExpected(side1, attributes) ? Severity.WARNING : severity(pair);
            return finding(pair, severity, describe(attributes), Remedies.change(side1, attributes), attributes);
        }
        attributes = differences(side1, side2, Likeness.UNCERTAIN);
        String doubt = describe(attributes) + ", but only in the casts of strings or the names of a subquery's columns";
        return attributes.isEmpty()
                ? null
                : finding(pair, Severity.UNDECIDED, doubt, Remedies.change(side1, attributes), attributes);
    }

    /** Whether the two differ in nothing but their names. */
    boolean areAlike(Definition side1, Definition side2) {
        return differences(side1, side2, Likeness.DIFFERENT).isEmpty()
                && differences(side1, side2, Likeness.UNCERTAIN).isEmpty();
    }

    private List<Attribute> differences(Definition side1, Definition side2, Likeness wanted) {
        List<Attribute> attributes = new ArrayList<>();
        Pair<Map<String, String>> values = new Pair<>(side1.attributes(), side2.attributes());
        if (values.same()) {
            return attributes;
        }
        Set<String> names = new LinkedHashSet<>(values.side1().keySet());
        names.addAll(values.side2().keySet());
        if (ignored.contains(ObjectKind.PARTITION)) {
            names.remove("partition key");
        }
        for (String name : names) {
            String value1 = values.side1().get(name);
            String value2 = values.side2().get(name);
            if (AttributeRules.compare(name, value1, value2, sql) == wanted) {
                attributes.add(AttributeRules.shown(name, value1, value2));
            }
        }
        return attributes;
    }

    /** A comment or a setting that one side lacks is told by its value. */
    private Finding oneSided(DefinitionPair pair) {
        Definition definition = pair.either();
        boolean missing = pair.side1() != null;
        List<Attribute> attributes = new ArrayList<>();
        attributes.add(new Attribute(EXISTS, missing ? "yes" : "no", missing ? "no" : "yes", List.of()));
        if (definition.get(Property.NAME) == null) {
            for (Map.Entry<String, String> own : definition.attributes().entrySet()) {
                String value = own.getValue();
                attributes.add(AttributeRules.shown(own.getKey(), missing ? value : null, missing ? null : value));
            }
        }
        String detail = missing ? "missing on side 2" : "exists only on side 2";
        String remedy = missing ? Remedies.create(definition) : Remedies.drop(definition);
        return finding(pair, severity(pair), detail, remedy, attributes);
    }

    Finding renamed(Definition side1, Definition side2) {
        Attribute name = new Attribute("name", side1.require(Property.NAME), side2.require(Property.NAME), List.of());
        DefinitionPair pair = new DefinitionPair(side1, side2);
        String detail = "renamed: it is " + name.side2() + " on side 2, and otherwise equal";
        return finding(pair, severity(pair), detail, Remedies.rename(side1, side2), List.of(name));
    }

    /** A managed service keeps the schema public for one of its own roles. */
    @Nullable
    Finding owner(Definition side1, Definition side2) {
        String owner1 = side1.get(Property.OWNER);
        String owner2 = side2.get(Property.OWNER);
        if (owner1 == null
                || owner2 == null
                || ignored.contains(ObjectKind.OWNER)
                || SqlTerm.withPlainNames(owner1).equals(SqlTerm.withPlainNames(owner2))
                || (side1.kind() == ObjectKind.SCHEMA
                        && (ManagedServices.isRole(owner1) || ManagedServices.isRole(owner2)))) {
            return null;
        }
        List<Attribute> attributes = List.of(AttributeRules.shown("owner", owner1, owner2));
        String remedy = "ALTER " + side1.sqlName() + " OWNER TO " + owner1;
        return new Finding(
                ObjectKind.OWNER, side1.reportedName(), Severity.BLOCKER, describe(attributes), remedy, attributes);
    }

    /**
     * Whether the one difference is what a restore brings about: a valid index for an invalid one, or an extension in a
     * newer version, or in an older one on an older server.
     */
    private boolean isExpected(Definition definition, List<Attribute> attributes) {
        Attribute only = attributes.get(0);
        if (attributes.size() > 1) {
            return false;
        }
        if (definition.kind() == ObjectKind.INDEX) {
            return only.name().equals("validity") && only.side2() == null;
        }
        return definition.kind() == ObjectKind.EXTENSION
                && only.name().equals("version")
                && (versions.side2() < versions.side1()
                        || Arrays.compare(numbers(only.side2()), numbers(only.side1())) > 0);
    }

    private static BigInteger[] numbers(@Nullable String version) {
        return Pattern.compile("\\d+")
                .matcher(String.valueOf(version))
                .results()
                .map(number -> new BigInteger(number.group()))
                .toArray(BigInteger[]::new);
    }

    private static Severity severity(DefinitionPair pair) {
        return pair.is(Property.OPTIONAL) ? Severity.WARNING : Severity.BLOCKER;
    }

    private static String describe(List<Attribute> attributes) {
        return attributes.stream().map(AttributeRules::describe).collect(joining("; "));
    }

    private static Finding finding(
            DefinitionPair pair, Severity severity, String detail, String remedy, List<Attribute> attributes) {
        Definition definition = pair.either();
        return new Finding(
                definition.kind(), definition.reportedName(), severity, detail, remedy, List.copyOf(attributes));
    }
}
