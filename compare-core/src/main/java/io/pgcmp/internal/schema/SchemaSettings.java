package io.pgcmp.internal.schema;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The options that say which definitions are compared.
 *
 * @param schemas empty for the whole database and the cluster's roles
 */
public record SchemaSettings(
        List<NamePattern> schemas,
        List<NamePattern> excludedTables,
        Set<ObjectKind> ignored,
        NameMap names,
        Duration lockTimeout) {

    public static SchemaSettings of(Request request) {
        return new SchemaSettings(
                request.all(Options.SCHEMA),
                request.all(Options.EXCLUDE_TABLE),
                request.all(Options.IGNORE).stream()
                        .flatMap(List::stream)
                        .collect(Collectors.toUnmodifiableSet()), // TODO
                new NameMap(request.all(Options.MAP)),
                request.get(Options.LOCK_TIMEOUT));
    }
}
