package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.replication.ReplicationTopology;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Rename;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Turns patterns, schemas and publications into pairs of relations, so that no row is counted twice. */
final class TableSelection {
    private static final int MAX_NAMED_TABLES = 10;

    private final SelectionSettings settings;
    private final TablePatterns patterns;
    private final TablePairing pairing;
    private final Pair<TableHierarchy> hierarchies;

    /** The tables that are selected by their own name, not by a wildcard or a schema. */
    private final Set<TableName> exact = new TreeSet<>();

    private final Set<TableName> skipped = new TreeSet<>();
    private final Set<TableName> onlyOnSide2 = new TreeSet<>();
    private final PartitionCoverage coverage;
    private final List<SelectedTable> tables = new ArrayList<>();
    private final List<TableResult> decided = new ArrayList<>();
    private final List<Note> notes = new ArrayList<>();

    /** {@code --table2} names no table of side 1, so it can join the map only once the tables are selected. */
    static TableSelection of(
            SelectionSettings settings,
            List<String> searchPath,
            Pair<TableHierarchy> relations,
            ReplicationTopology topology) {
        TablePairing pairing = new TablePairing(settings.names(), relations);
        TableSelection selection = new TableSelection(settings, searchPath, pairing, topology);
        List<Rename> rules = new ArrayList<>(settings.names().rules());
        for (TableName name : selection.coverage.compared()) {
            if (relations.side1().has(name)) {
                settings.table2Of()
                        .apply(name)
                        .ifPresent(table2 -> rules.add(pairing.ruleFor(name, table2, searchPath)));
            }
        }
        if (!rules.equals(settings.names().rules())) {
            selection =
                    new TableSelection(settings, searchPath, new TablePairing(new NameMap(rules), relations), topology);
        }
        if (settings.table2().isPresent() && selection.tables.size() + selection.decided.size() > 1) {
            throw new PgcmpException("--table2 needs exactly one table on side 1, but several are selected");
        }
        return selection;
    }

    private TableSelection(
            SelectionSettings settings, List<String> searchPath, TablePairing pairing, ReplicationTopology topology) {
        this.settings = settings;

        this.pairing = pairing;
        hierarchies = pairing.paired();
        patterns = new TablePatterns(hierarchies, searchPath);
        Set<TableName> names = settings.namesPublications() ? replicated(topology) : named();
        Set<TableName> excluded = new TreeSet<>();
        settings.excludedTables().forEach(pattern -> excluded.addAll(patterns.matching(pattern)));
        skipped.removeIf(name -> names.contains(name) || excluded.contains(name));
        coverage = new PartitionCoverage(pairing, topology, settings.namesPublications(), names, excluded);
        coverage.compared().forEach(this::select);
        noteExcluded(names, excluded);
        noteLeftOut("only side 2 has these tables, so --ignore-extra leaves them out: ", onlyOnSide2);
        noteLeftOut("these tables belong to extensions, and are compared only when named: ", skipped);
        noteLeftOut(
                "these inheritance children are not published, so their rows are not compared: ",
                coverage.unpublishedChildren());
        for (NamePattern pattern : settings.overridden()) {
            if (coverage.selected().stream().noneMatch(name -> pattern.matches(name.schema(), name.name()))) {
                fail(
                        pattern,
                        new PgcmpException(
                                "options are set for \"" + pattern + "\", but no selected table matches it"));
            }
        }
    }

    /** What the publications or subscriptions list, narrowed by the patterns. */
    private Set<TableName> replicated(ReplicationTopology topology) {
        Set<TableName> listed = topology.listedTables();
        listed.addAll(listed.stream()
                .flatMap(name -> hierarchies.side1().ancestors(name).stream())
                .distinct()
                .flatMap(root -> coverUnfedPartitions(root, listed, topology).stream())
                .toList());
        exact.addAll(listed);
        if (!settings.namesTables()) {
            return listed;
        }
        Set<TableName> named = named();
        Set<TableName> names = new TreeSet<>();
        listed.stream().filter(name -> pairing.isWithin(name, named)).forEach(names::add);
        named.stream()
                .filter(name -> hierarchies.side1().isPartition(name)
                        && !Collections.disjoint(hierarchies.side1().ancestors(name), listed))
                .forEach(names::add);
        requirePublished(names);
        return names;
    }

    /**
     * All of side 1's partitions of a table may be published while side 2 has further ones that nothing feeds. Returns what
     * must be selected for their rows to be seen: the root, or they alone if their siblings have rows from elsewhere.
     */
    private List<TableName> coverUnfedPartitions(TableName root, Set<TableName> listed, ReplicationTopology topology) {
        if (!hierarchies.side1().isPartitioned(root)
                || settings.ignoresExtra().test(root)
                || !unlistedPartitions(Side.ONE, root, listed).isEmpty()) {
            return List.of();
        }
        List<Relation> further = unlistedPartitions(Side.TWO, root, listed);
        List<TableName> unfed = further.stream()
                .filter(each -> !isFed(topology.of(Pair.of(side -> pairing.onSide2(each)), false)))
                .map(Relation::name)
                .toList();
        return !unfed.isEmpty() && unfed.size() == further.size() ? List.of(root) : unfed;
    }

    private List<Relation> unlistedPartitions(Side side, TableName root, Set<TableName> listed) {
        return hierarchies.get(side).descendants(root).stream()
                .filter(each -> !each.isPartitioned()
                        && !listed.contains(each.name())
                        && Collections.disjoint(each.ancestors(), listed))
                .toList();
    }

    /** Until it is refreshed, a subscription still lists a partition that side 1 has dropped. */
    private static boolean isFed(TableReplication replication) {
        return replication.downstream().stream()
                .anyMatch(feed -> replication.subscriptions().contains(feed.subscription())
                        && feed.unpublished().isEmpty());
    }

    TablePairing pairing() {
        return pairing;
    }

    List<SelectedTable> tables() {
        return tables;
    }

    /** What is known without reading a row: tables on one side only, and patterns that match nothing. */
    List<TableResult> decided() {
        return decided;
    }

    List<Note> notes() {
        return notes;
    }

    private void noteLeftOut(String why, Collection<TableName> names) {
        if (!names.isEmpty()) {
            notes.add(Note.Code.LEFT_OUT.note(
                    why + names.stream().map(TableName::toString).collect(Collectors.joining(", "))));
        }
    }

    /** Only the topmost of those that would have been compared, by themselves or as part of another. */
    private void noteExcluded(Set<TableName> names, Set<TableName> excluded) {
        List<String> lost = excluded.stream()
                .filter(name -> Collections.disjoint(pairing.ancestors(name), excluded))
                .filter(name -> pairing.isWithin(name, names)
                        || hierarchies.side1().descendants(name).stream()
                                .map(Relation::name)
                                .anyMatch(names::contains))
                .map(TableName::toString)
                .toList();
        if (!lost.isEmpty()) {
            int shown = Math.min(lost.size(), MAX_NAMED_TABLES);
            notes.add(Note.Code.EXCLUDED_TABLES.note(
                    "these tables are excluded: " + String.join(", ", lost.subList(0, shown))
                            + (shown < lost.size() ? " and " + (lost.size() - shown) + " more" : "")));
        }
    }

    private Set<TableName> named() {
        Set<TableName> names = new TreeSet<>();
        if (settings.all()) {
            names.addAll(patterns.tablesWhere(name -> true));
        }
        for (NamePattern pattern : settings.schemas()) {
            List<TableName> found = patterns.tablesWhere(name -> pattern.matchesSchema(name.schema()));
            if (found.isEmpty()) {
                fail(pattern, patterns.noSchema(pattern));
            }
            names.addAll(found);
        }
        for (NamePattern pattern : settings.tables()) {
            List<TableName> found = patterns.matching(pattern);
            if (found.isEmpty()) {
                fail(pattern, patterns.noTable(pattern));
            }
            names.addAll(found);
            if (pattern.literalName().isPresent()
                    && pattern.isQualified() == pattern.literalSchema().isPresent()) {
                exact.addAll(found);
            }
        }
        patterns.everyRelation()
                .filter(each -> each.dumped() == null && names.contains(each.name()) && !exact.contains(each.name()))
                .forEach(each -> skipped.add(each.name()));
        names.removeAll(skipped);
        return names;
    }

    private void requirePublished(Set<TableName> published) {
        for (NamePattern pattern : settings.tables()) {
            Set<TableName> found = Set.copyOf(patterns.matching(pattern));
            if (!found.isEmpty() && published.stream().noneMatch(name -> pairing.isWithin(name, found))) {
                fail(pattern, new PgcmpException("no table that matches \"" + pattern + "\" is in the publications"));
            }
        }
    }

    private void fail(Object nameOrPattern, PgcmpException failure) {
        decided.add(TableResult.failed(nameOrPattern.toString(), failure));
    }

    private void select(TableName name) {
        Relation side1 = hierarchies.side1().get(name);
        Relation side2 = pairing.counterpart(name);
        boolean renamed = pairing.names().renamesAlone(name);
        if (coverage.isIndivisible(name)) {
            String detail = "Its inheritance children are published with other row filters or column lists than it is, "
                    + "and side 2 routes its own rows into their partitions.";
            fail(
                    name,
                    new PgcmpException("cannot tell which rows of table \"" + name + "\" belong on side 2")
                            .detail(detail)
                            .hint("Publish them all alike, or compare with --table and --as-is."));
        } else if (side1 != null && side2 != null) {
            String dumped = exact.contains(name) ? "" : requireNonNullElse(side1.dumped(), "");
            coverage.select(new Pair<>(side1, side2), dumped.isBlank() ? "" : "(" + dumped + "\n)")
                    .ifPresent(tables::add);
            List<Finding> faults = renamed ? List.of() : coverage.faults(name);
            if (!faults.isEmpty()) {
                decided.add(TableResult.of(name.toString(), faults));
            }
        } else if (renamed && side1 != null) {
            fail(name, new PgcmpException("table \"" + pairing.names().table(name) + "\" does not exist on side 2"));
        } else if (side1 == null
                && !exact.contains(name)
                && settings.ignoresExtra().test(name)) {
            onlyOnSide2.add(name);
        } else {
            decided.add(TableResult.absent(name.toString(), side1 == null ? Side.ONE : Side.TWO));
        }
    }
}
