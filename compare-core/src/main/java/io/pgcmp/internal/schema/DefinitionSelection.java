package io.pgcmp.internal.schema;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Decides which definitions are compared, and gives side 1's the names that side 2 uses. */
final class DefinitionSelection {
    private final SchemaSettings settings;
    private final SortedSet<String> managedNames = new TreeSet<>();
    private final Set<String> managedSchemas = new HashSet<>();
    private final Pair<Definitions> selected;

    DefinitionSelection(Pair<Definitions> read, SchemaSettings settings) {
        this.settings = settings;
        settings.schemas().forEach(pattern -> requireSchema(pattern, read));
        read.forEach(this::findManaged);
        Definitions mapped = MappedNames.apply(settings.names(), read.side1());
        Pair<Definitions> all = new Pair<>(mapped, read.side2());
        Pair<Definitions> kept = new Pair<>(
                mapped.without(each -> isLeftOut(each.unmapped(), name -> name))
                        .only(each -> isInSchemas(each.unmapped(), name -> name)),
                read.side2()
                        .without(each -> isLeftOut(each, this::onSide1))
                        .only(each -> isInSchemas(each, settings.names()::schemaOnSide1)));
        // What only one side leaves out, such as a partition that the other has detached, must not be missed there.
        Set<String> leftOut = new HashSet<>();
        for (Side side : Side.values()) {
            Set<Definition> own = new HashSet<>(kept.get(side).all());
            all.get(side).all().stream().filter(each -> !own.contains(each)).forEach(each -> leftOut.add(each.key()));
        }
        selected = kept.map(side -> side.only(each -> !leftOut.contains(each.key())));
    }

    Pair<Definitions> selected() {
        return selected;
    }

    /** The roles and schemas of managed services that either side has. */
    SortedSet<String> managedNames() {
        return managedNames;
    }

    private static void requireSchema(NamePattern pattern, Pair<Definitions> read) {
        Predicate<Definition> matching = each -> each.kind() == ObjectKind.SCHEMA
                && !isSystemSchema(each.require(Property.SCHEMA))
                && pattern.matchesSchema(each.require(Property.SCHEMA));
        if (!read.either(side -> side.all().stream().anyMatch(matching))) {
            throw new PgcmpException("no schema matches \"" + pattern + "\" on either side");
        }
    }

    /** A schema that {@code --schema} selects is compared, whoever added it. */
    private void findManaged(Definitions side) {
        for (Definition each : side.all()) {
            if (settings.schemas().isEmpty() && each.hasWholeName() && ManagedServices.added(each)) {
                managedNames.add(each.kind() + " " + each.name());
                if (each.kind() == ObjectKind.SCHEMA) {
                    managedSchemas.add(each.require(Property.SCHEMA));
                }
            }
        }
    }

    private TableName onSide1(TableName side2) {
        return settings.names().tableOnSide1(side2, name -> true);
    }

    private boolean isLeftOut(Definition definition, UnaryOperator<TableName> onSide1) {
        ObjectKind kind = definition.kind();
        if (definition.is(Property.BUILT_IN)
                || settings.ignored().contains(kind)
                || (kind == ObjectKind.TABLE
                        && definition.parent() != null
                        && settings.ignored().contains(ObjectKind.PARTITION))
                || (kind != ObjectKind.SCHEMA && ManagedServices.added(definition))) {
            return true;
        }
        String schema = definition.get(Property.SCHEMA);
        if (schema != null && (isSystemSchema(schema) || managedSchemas.contains(schema))) {
            return true;
        }
        if (settings.excludedTables().isEmpty() || !definition.isRelation()) {
            return false;
        }
        TableName name = onSide1.apply(MappedNames.relationName(definition));
        return settings.excludedTables().stream().anyMatch(pattern -> pattern.matches(name.schema(), name.name()));
    }

    /** A partition goes by its own schema, and a column by its table's. */
    private boolean isInSchemas(Definition definition, UnaryOperator<String> onSide1) {
        if (settings.schemas().isEmpty()) {
            return true;
        }
        String schema = definition.get(Property.SCHEMA);
        Definition parent = definition.parent();
        return schema == null
                ? parent != null && isInSchemas(parent, onSide1)
                : settings.schemas().stream().anyMatch(pattern -> pattern.matchesSchema(onSide1.apply(schema)));
    }

    private static boolean isSystemSchema(String schema) {
        return schema.startsWith("pg_") || schema.equals("information_schema");
    }
}
