package io.pgcmp.internal.schema;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The options that say which definitions are compared.
 *
 * @param schemas empty for the whole database and the cluster's roles
 * @param visible the relations that a pattern without a schema can match
 */
public record SchemaSettings(
        List<NamePattern> schemas,
        List<NamePattern> excludedTables,
        Predicate<TableName> visible,
        Set<ObjectKind> ignored,
        NameMap names,
        Duration lockTimeout) {

    public static SchemaSettings of(Request request) {
        return new SchemaSettings(
                request.all(Options.SCHEMA),
                request.all(Options.EXCLUDE_TABLE),
                name -> true,
                request.all(Options.IGNORE).stream().flatMap(List::stream).collect(Collectors.toUnmodifiableSet()),
                new NameMap(request.all(Options.MAP)),
                request.get(Options.LOCK_TIMEOUT));
    }

    public SchemaSettings seeing(Predicate<TableName> relations) {
        return new SchemaSettings(schemas, excludedTables, relations, ignored, names, lockTimeout);
    }

    /** Whether {@code --exclude-table} leaves out this table or view. */
    public boolean excludes(Side side, TableName relation) {
        Predicate<TableName> kept = name -> excludedTables.stream()
                .noneMatch(pattern ->
                        pattern.matches(name.schema(), name.name()) && (pattern.isQualified() || visible.test(name)));
        return !holdsOnSide1(side, relation, kept);
    }

    boolean selectsSchemaOf(Side side, TableName object) {
        Predicate<TableName> selected =
                name -> schemas.stream().anyMatch(pattern -> pattern.matchesSchema(name.schema()));
        return schemas.isEmpty() || holdsOnSide1(side, object, selected);
    }

    /** Patterns match side 1's names, and {@code --map} may lead from several of those to one of side 2. */
    private boolean holdsOnSide1(Side side, TableName name, Predicate<TableName> test) {
        return test.test(side == Side.ONE ? name : names.tableOnSide1(name, test));
    }
}
