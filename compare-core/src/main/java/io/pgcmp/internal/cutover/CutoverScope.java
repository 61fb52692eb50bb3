package io.pgcmp.internal.cutover;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.schema.SchemaSettings;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a cut-over is about: every table, materialized view and sequence, but for the excluded ones and those of extensions. */
final class CutoverScope {
    private final ComparisonPlan plan;
    private final Pair<String> roles;
    private final Pair<Map<Long, ScopedRelation>> stored;
    private final Pair<Map<Long, Relation>> planned;
    private final Map<TableName, ScopedRelation> side2ByName = new HashMap<>();
    private final Pair<TableHierarchy> hierarchies;
    private final SchemaSettings definitions;
    private final Pair<List<ScopedRelation>> included;

    CutoverScope(
            Pair<Map<Long, ScopedRelation>> stored, Pair<String> roles, ComparisonPlan plan, CutoverSettings settings) {
        this.plan = plan;
        this.roles = roles;
        this.stored = stored;
        hierarchies = plan.topology().families();
        planned = hierarchies.map(
                side -> side.relations().stream().collect(Collectors.toMap(Relation::oid, each -> each)));
        definitions = settings.definitions().seeing(this::isVisible);
        stored.side2().values().forEach(each -> side2ByName.put(each.name(), each));
        included = Pair.of(side -> stored.get(side).values().stream()
                .filter(each -> whyLeftOut(side, each).isEmpty())
                .toList());
    }

    ComparisonPlan plan() {
        return plan;
    }

    /** They leave out the same tables as the other checks. */
    SchemaSettings definitions() {
        return definitions;
    }

    /** The names by which the two sides are read. */
    Pair<String> roles() {
        return roles;
    }

    /** The tables that hold rows, partitions included. */
    List<ScopedRelation> tables(Side side) {
        return included.get(side).stream().filter(ScopedRelation::holdsRows).toList();
    }

    List<ScopedRelation> populatedViews() {
        return included.side1().stream()
                .filter(each -> each.isMaterializedView() && each.populated())
                .toList();
    }

    List<ScopedRelation> sequences() {
        return included.side1().stream().filter(ScopedRelation::isSequence).toList();
    }

    /** Side 1's relations that are not checked, each with the reason. */
    List<String> leftOut() {
        return stored.side1().values().stream()
                .flatMap(each -> whyLeftOut(Side.ONE, each).map(why -> each.name() + ": " + why).stream())
                .sorted()
                .toList();
    }

    Optional<ScopedRelation> onSide2(ScopedRelation side1) {
        return Optional.ofNullable(side2ByName.get(side1.name()));
    }

    /** Whether a named subscription lists it or a partitioned table above it, and so will not copy it again. */
    boolean isSubscribed(ScopedRelation table) {
        List<TableName> family = hierarchies.side2().family(table.name());
        return plan.topology().namedSubscriptions().stream()
                .anyMatch(each -> family.stream().anyMatch(each.tables()::contains));
    }

    Optional<ScopedRelation> byOid(Side side, long oid) {
        return Optional.ofNullable(stored.get(side).get(oid));
    }

    /** Side 1's relations, by the names that results have. */
    Map<String, ScopedRelation> byShownName() {
        return stored.side1().values().stream()
                .collect(Collectors.toMap(each -> each.name().toString(), each -> each));
    }

    /** The relation as the plan knows it; empty if it has been created since. */
    Optional<Relation> asPlanned(Side side, ScopedRelation relation) {
        return Optional.ofNullable(planned.get(side).get(relation.oid()));
    }

    /** The relation, then the tables whose queries see its rows. */
    Stream<ScopedRelation> withAncestors(Side side, ScopedRelation relation) {
        Stream<ScopedRelation> above = asPlanned(side, relation).stream()
                .flatMap(each -> each.ancestors().stream())
                .flatMap(name -> Stream.ofNullable(hierarchies.get(side).get(name)))
                .flatMap(each -> byOid(side, each.oid()).stream());
        return Stream.concat(Stream.of(relation), above);
    }

    private Optional<String> whyLeftOut(Side side, ScopedRelation relation) {
        if (withAncestors(side, relation).anyMatch(each -> definitions.excludes(Side.ONE, each.name()))) {
            return Optional.of("excluded by --exclude-table");
        }
        // A table that is copied by other means still needs its sequence, so that goes only if side 2 has none.
        ScopedRelation owner = stored.get(side).get(relation.owner());
        if (side == Side.ONE
                && owner != null
                && onSide2(relation).isEmpty()
                && whyLeftOut(side, owner).isPresent()) {
            return Optional.of("its table is left out");
        }
        return relation.internal() ? Optional.of("belongs to an extension") : Optional.empty();
    }

    /** As for a comparison, a pattern without a schema means the first relation of that name in side 1's search path. */
    private boolean isVisible(TableName name) {
        return plan.servers().side1().searchPath().stream()
                .map(schema -> new TableName(schema, name.name()))
                .filter(each -> each.equals(name) || hierarchies.side1().has(each))
                .findFirst()
                .equals(Optional.of(name));
    }
}
