package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options that say which tables are compared.
 *
 * @param namesPublications whether {@code --publication} or {@code --subscription} is given
 * @param names those of {@code --map}
 * @param table2 as given for the whole run
 * @param overridden the patterns of the tables that have options of their own
 * @param table2Of gives a table's {@code --table2}, its own or the run's
 * @param ignoresExtra whether {@code --ignore-extra} holds for a table
 */
public record SelectionSettings(
        List<NamePattern> tables,
        List<NamePattern> excludedTables,
        List<NamePattern> schemas,
        boolean all,
        boolean namesPublications,
        NameMap names,
        Optional<NamePattern> table2,
        List<NamePattern> overridden,
        Function<TableName, Optional<NamePattern>> table2Of,
        Predicate<TableName> ignoresExtra) {

    public static SelectionSettings of(Request request) {
        return new SelectionSettings(
                request.all(Options.TABLE),
                request.all(Options.EXCLUDE_TABLE),
                request.all(Options.SCHEMA),
                request.get(Options.ALL),
                request.has(Options.PUBLICATION) || request.has(Options.SUBSCRIPTION),
                new NameMap(request.all(Options.MAP)),
                request.find(Options.TABLE2),
                request.overridden(),
                table -> request.at(table.schema(), table.name()).find(Options.TABLE2),
                table -> request.at(table.schema(), table.name()).get(Options.IGNORE_EXTRA));
    }

    public boolean selectsTables() {
        return namesTables() || namesPublications;
    }

    boolean namesTables() {
        return !tables.isEmpty() || !schemas.isEmpty() || all;
    }

    /** The only relation names that the run can concern, or null if it takes the whole list to tell. */
    @Nullable
    Set<String> literalNames() {
        List<Optional<String>> literals = Stream.of(tables.stream(), excludedTables.stream(), table2.stream())
                .flatMap(patterns -> patterns.map(NamePattern::literalName))
                .toList();
        return schemas.isEmpty()
                        && !all
                        && overridden.isEmpty()
                        && names.rules().isEmpty()
                        && !literals.contains(Optional.<String>empty())
                ? literals.stream().flatMap(Optional::stream).collect(Collectors.toSet())
                : null;
    }
}
