package io.pgcmp.plan;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.catalog.Relation;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import io.pgcmp.model.TableName;
import io.pgcmp.model.TableResult;
import io.pgcmp.replication.Publisher;
import io.pgcmp.replication.ReplicationTopology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns patterns, schemas and publications into pairs of relations, so that no row is counted twice. */
public final class Selection {
    /**
     * A table on both sides.
     *
     * @param excluded the partitions below it on each side that are to be left out
     * @param apart side 2's partitions of it that are compared by themselves, since on side 1 they are not its
     */
    public record Pick(Pair<Relation> relations, Pair<List<Relation>> excluded, List<TableName> apart) {
        /** The condition that keeps the rows of those compared apart from being counted twice. */
        public String notApart() {
            return apart.isEmpty()
                    ? ""
                    : "tableoid <> ALL ("
                            + Sql.array(apart.stream().map(TableName::sql).toList()) + "::regclass[])";
        }
    }

    private final Request request;
    private final List<String> searchPath;
    private final Pair<Map<TableName, Relation>> relations;
    private final List<Pick> picks = new ArrayList<>();
    private final List<TableResult> decided = new ArrayList<>();

    public Selection(
            Request request,
            List<String> searchPath,
            Pair<Map<TableName, Relation>> relations,
            ReplicationTopology topology) {
        this.request = request;
        this.searchPath = searchPath;
        this.relations = relations;
        Set<TableName> names = new TreeSet<>();
        for (TableName name : namesTables(request) ? named() : topology.listedTables()) {
            Relation relation = relations.side1().get(name);
            names.addAll(
                    relation != null
                            ? standIns(relation, topology)
                            : namesPublications(request) ? List.of() : List.of(name));
        }
        if (namesPublications(request)) {
            requirePublished(names);
        }
        Set<TableName> excluded = new TreeSet<>();
        request.all(Options.EXCLUDE_TABLE).forEach(pattern -> excluded.addAll(matching(pattern)));
        names.removeIf(
                name -> excluded.contains(name) || ancestors(name).stream().anyMatch(excluded::contains));
        for (TableName name : names) {
            // Partitions that both sides have are still compared when one side lacks their root.
            if (ancestors(name).stream()
                    .noneMatch(root -> names.contains(root) && (onBothSides(root) || !onBothSides(name)))) {
                pick(name, names, excluded);
            }
        }
        if (request.has(Options.TABLE2) && picks.size() + decided.size() > 1) {
            throw new PgcmpException("--table2 needs exactly one table on side 1, but several are selected");
        }
        for (NamePattern pattern : request.overridden()) {
            if (names.stream().noneMatch(pattern::matches)) {
                fail(pattern, "options are set for \"" + pattern + "\", but no selected table matches it");
            }
        }
    }

    /**
     * What to compare in place of a table. Partitions that are published one by one stand for their root if they
     * select the tables, or if any has a row filter or column list of its own, or is no partition of it on side 2.
     */
    private List<TableName> standIns(Relation relation, ReplicationTopology topology) {
        if (!topology.ownEntries(relation).isEmpty()) {
            return List.of(relation.name());
        }
        List<Publisher.Entry> below = topology.entriesBelow(relation);
        List<TableName> published =
                below.stream().map(Publisher.Entry::table).distinct().toList();
        if (namesPublications(request)) {
            return published;
        }
        if (below.stream()
                .noneMatch(entry -> entry.restricted() || isOnlyUnder(entry.table(), relation.name(), Side.ONE))) {
            return List.of(relation.name());
        }
        // The user asked for the whole table, so the partitions that nothing publishes are compared too.
        return relations.side1().values().stream()
                .filter(partition -> partition.ancestors().contains(relation.name()))
                .filter(partition ->
                        partition.kind() != Relation.Kind.PARTITIONED || published.contains(partition.name()))
                .map(Relation::name)
                .toList();
    }

    public static boolean selectsTables(Request request) {
        return namesTables(request) || namesPublications(request);
    }

    /**
     * Tells whether a sequence is selected, by its name and the OIDs of the tables that use it on side 1. It is if its
     * schema or one of those tables is, or if no table is asked for.
     */
    public static BiPredicate<TableName, List<String>> sequences(Request request, List<TablePlan> plans) {
        Set<String> tables = plans.stream()
                .map(plan -> Long.toString(plan.tables().side1().relation().oid()))
                .collect(Collectors.toSet());
        boolean all = request.get(Options.ALL) || !selectsTables(request);
        List<NamePattern> schemas = request.all(Options.SCHEMA);
        List<NamePattern> excluded = request.all(Options.EXCLUDE_TABLE);
        return (name, users) -> excluded.stream().noneMatch(pattern -> pattern.matches(name))
                && (all
                        || schemas.stream().anyMatch(pattern -> pattern.matchesSchema(name.schema()))
                        || users.stream().anyMatch(tables::contains));
    }

    static boolean namesPublications(Request request) {
        return request.has(Options.PUBLICATION) || request.has(Options.SUBSCRIPTION);
    }

    private static boolean namesTables(Request request) {
        return request.has(Options.TABLE) || request.has(Options.SCHEMA) || request.get(Options.ALL);
    }

    /** The only relation names that the request can concern, or null if it takes the whole list to tell. */
    public static @Nullable Set<String> literalNames(Request request) {
        List<NamePattern> patterns = Stream.of(Options.TABLE, Options.EXCLUDE_TABLE, Options.TABLE2)
                .flatMap(option -> request.all(option).stream())
                .toList();
        boolean literal = !request.has(Options.SCHEMA)
                && !request.get(Options.ALL)
                && request.overridden().isEmpty()
                && patterns.stream().allMatch(pattern -> pattern.literalName().isPresent());
        return literal
                ? patterns.stream()
                        .flatMap(pattern -> pattern.literalName().stream())
                        .collect(Collectors.toSet())
                : null;
    }

    public List<Pick> picks() {
        return picks;
    }

    /** What is known without reading a row: tables on one side only, and patterns that match nothing. */
    public List<TableResult> decided() {
        return decided;
    }

    private Set<TableName> named() {
        Set<TableName> names = new TreeSet<>();
        if (request.get(Options.ALL)) {
            names.addAll(tables(name -> true));
        }
        for (NamePattern pattern : request.all(Options.SCHEMA)) {
            List<TableName> found = tables(name -> pattern.matchesSchema(name.schema()));
            if (found.isEmpty()) {
                fail(pattern, "neither side has a table in a schema that matches \"" + pattern + "\"");
            }
            names.addAll(found);
        }
        for (NamePattern pattern : request.all(Options.TABLE)) {
            List<TableName> found = matching(pattern);
            if (found.isEmpty()) {
                fail(
                        pattern,
                        "no table matches \"" + pattern + "\" on either side"
                                + (pattern.isQualified()
                                        ? ""
                                        : " in the search path (" + String.join(", ", searchPath) + ")"));
            }
            names.addAll(found);
        }
        return names;
    }

    private void requirePublished(Set<TableName> published) {
        for (NamePattern pattern : request.all(Options.TABLE)) {
            Set<TableName> found = Set.copyOf(matching(pattern));
            if (!found.isEmpty()
                    && published.stream()
                            .noneMatch(name -> found.contains(name)
                                    || ancestors(name).stream().anyMatch(found::contains))) {
                fail(pattern, "no table that matches \"" + pattern + "\" is in the publications");
            }
        }
    }

    private void fail(NamePattern pattern, String message) {
        decided.add(TableResult.failed(pattern.toString(), new PgcmpException(message)));
    }

    private Stream<Relation> everyRelation() {
        return Stream.concat(relations.side1().values().stream(), relations.side2().values().stream());
    }

    private List<TableName> tables(Predicate<TableName> test) {
        return everyRelation()
                .filter(Relation::isTable)
                .map(Relation::name)
                .filter(test)
                .toList();
    }

    /** Views and foreign tables are taken only by their exact name. */
    private List<TableName> matching(NamePattern pattern) {
        return everyRelation()
                .filter(relation -> relation.isTable() || pattern.literalName().isPresent())
                .map(Relation::name)
                .filter(name ->
                        pattern.matches(name) && (pattern.isQualified() || name.equals(visible(name.name(), Side.ONE))))
                .toList();
    }

    /** What an unqualified name means under side 1's search path: on this side if it is there, else on side 2. */
    private @Nullable TableName visible(String name, Side side) {
        return searchPath.stream()
                .map(schema -> new TableName(schema, name))
                .filter(relations.get(side)::containsKey)
                .findFirst()
                .orElse(side == Side.ONE ? visible(name, Side.TWO) : null);
    }

    private boolean onBothSides(TableName name) {
        return relations.both(side -> side.containsKey(name));
    }

    /** Whether both sides have both tables, but on this side only is the first a partition of the second. */
    private boolean isOnlyUnder(TableName partition, TableName root, Side side) {
        Pair<Boolean> under = relations.map(all ->
                all.containsKey(partition) && all.get(partition).ancestors().contains(root));
        return under.get(side) && !under.same() && onBothSides(partition) && onBothSides(root);
    }

    private List<TableName> ancestors(TableName name) {
        Relation relation =
                relations.side1().getOrDefault(name, relations.side2().get(name));
        return relation == null ? List.of() : relation.ancestors();
    }

    private void pick(TableName name, Set<TableName> selected, Set<TableName> excluded) {
        Relation side1 = relations.side1().get(name);
        Optional<NamePattern> renamed = request.at(name).find(Options.TABLE2);
        Relation side2 = relations
                .side2()
                .get(renamed.map(pattern -> rename(name, pattern)).orElse(name));
        if (side1 != null && side2 != null) {
            Pair<Relation> both = new Pair<>(side1, side2);
            List<TableName> apart = side1.isTable() && side2.kind() == Relation.Kind.PARTITIONED
                    ? selected.stream()
                            .filter(other -> isOnlyUnder(other, name, Side.TWO))
                            .toList()
                    : List.of();
            picks.add(new Pick(both, Pair.of(side -> excludedBelow(both.get(side), side, excluded)), apart));
        } else if (renamed.isPresent() && side1 != null) {
            decided.add(TableResult.failed(
                    name.toString(), new PgcmpException("table \"" + renamed.get() + "\" does not exist on side 2")));
        } else {
            decided.add(TableResult.absent(name.toString(), side1 == null ? Side.ONE : Side.TWO));
        }
    }

    /** The topmost ones. A partition that both sides have goes by side 1's bounds. */
    private List<Relation> excludedBelow(Relation root, Side side, Set<TableName> excluded) {
        return (root.kind() == Relation.Kind.PARTITIONED ? excluded : Set.<TableName>of())
                .stream()
                        .filter(name -> side == Side.ONE || !relations.side1().containsKey(name))
                        .flatMap(name -> Stream.ofNullable(relations.get(side).get(name)))
                        .filter(partition -> partition.ancestors().contains(root.name())
                                && partition.ancestors().stream().noneMatch(excluded::contains))
                        .toList();
    }

    /** Without a schema of its own, the name is looked for in side 1's schema, then along the search path. */
    private TableName rename(TableName name, NamePattern pattern) {
        Optional<String> table = pattern.literalName();
        if (table.isEmpty() || pattern.isQualified() != pattern.literalSchema().isPresent()) {
            throw new PgcmpException("--table2 takes one name, not the pattern \"" + pattern + "\"");
        }
        TableName renamed = new TableName(pattern.literalSchema().orElse(name.schema()), table.get());
        return pattern.isQualified() || relations.side2().containsKey(renamed)
                ? renamed
                : requireNonNullElse(visible(table.get(), Side.TWO), renamed);
    }
}
