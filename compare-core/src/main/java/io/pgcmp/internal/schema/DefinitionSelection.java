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
        Pair<Definitions> kept = Pair.of(side -> all.get(side)
                .without(each -> isLeftOut(each.unmapped(), side))
                .only(each -> isInSchemas(whole(each).unmapped(), side)));
        // What only one side leaves out, such as a partition that the other has detached, must not be missed there.
        Set<String> leftOut = new HashSet<>();
        for (Side side : Side.values()) {
            Set<Definition> own = new HashSet<>(kept.get(side).all());
            all.get(side).all().stream().filter(each -> !own.contains(each)).forEach(each -> leftOut.add(each.key()));
        }
        selected = kept.map(side -> side.only(each ->
                !leftOut.contains(each.key()) && !leftOut.contains(whole(each).key())));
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

    private boolean isLeftOut(Definition definition, Side side) {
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
        return !settings.excludedTables().isEmpty()
                && definition.isRelation()
                && settings.excludes(side, MappedNames.relationName(definition));
    }

    private boolean isInSchemas(Definition whole, Side side) {
        String schema = whole.get(Property.SCHEMA);
        if (settings.schemas().isEmpty() || schema == null) {
            return settings.schemas().isEmpty();
        }
        return settings.selectsSchemaOf(
                side, whole.isRelation() ? MappedNames.relationName(whole) : new TableName(schema, ""));
    }

    /** What it is selected with: a partition goes by its own schema, and a column or an index by its table's. */
    private static Definition whole(Definition part) {
        Definition parent = part.parent();
        return parent != null && (part.get(Property.SCHEMA) == null || part.kind() == ObjectKind.INDEX)
                ? whole(parent)
                : part;
    }

    private static boolean isSystemSchema(String schema) {
        return schema.startsWith("pg_") || schema.equals("information_schema");
    }
}
