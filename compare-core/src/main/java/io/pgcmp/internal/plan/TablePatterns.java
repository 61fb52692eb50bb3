package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.text.NameSuggester;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the relations of either side that a pattern means, under side 1's search path. */
record TablePatterns(Pair<TableHierarchy> hierarchies, List<String> searchPath) {

    Stream<Relation> everyRelation() {
        return Stream.concat(hierarchies.side1().relations().stream(), hierarchies.side2().relations().stream());
    }

    List<TableName> tablesWhere(Predicate<TableName> test) {
        return everyRelation()
                .filter(Relation::isTable)
                .map(Relation::name)
                .filter(test)
                .toList();
    }

    /** Views and foreign tables are taken only by their exact name. */
    List<TableName> matching(NamePattern pattern) {
        return everyRelation()
                .filter(relation -> relation.isTable() || pattern.literalName().isPresent())
                .map(Relation::name)
                .filter(name -> pattern.matches(name.schema(), name.name())
                        && (pattern.isQualified() || name.equals(visible(name.name(), Side.ONE))))
                .toList();
    }

    /** What an unqualified name means: on this side if it is there, else on side 2. */
    private @Nullable TableName visible(String name, Side side) {
        return searchPath.stream()
                .map(schema -> new TableName(schema, name))
                .filter(hierarchies.get(side)::has)
                .findFirst()
                .orElse(side == Side.ONE ? visible(name, Side.TWO) : null);
    }

    PgcmpException noTable(NamePattern pattern) {
        String where = pattern.isQualified() ? "" : " in the search path (" + String.join(", ", searchPath) + ")";
        List<TableName> known = everyRelation().map(Relation::name).toList();
        Optional<TableName> meant = pattern.literalName()
                .flatMap(typed -> NameSuggester.nearest(
                        typed, known.stream().map(TableName::name).toList()))
                .flatMap(nearest -> known.stream()
                        .filter(name -> name.name().equals(nearest))
                        .findFirst());
        return new PgcmpException("no table matches \"" + pattern + "\" on either side" + where)
                .hint(meant.map(name -> NameSuggester.suggest(name.toString())).orElse(null));
    }

    PgcmpException noSchema(NamePattern pattern) {
        List<String> known = tablesWhere(name -> true).stream()
                .map(name -> TableName.shown(name.schema()))
                .distinct()
                .toList();
        return new PgcmpException("neither side has a table in a schema that matches \"" + pattern + "\"")
                .hint(NameSuggester.suggestion(pattern.toString(), known));
    }
}
