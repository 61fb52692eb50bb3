package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.replication.PublicationEntry;
import io.pgcmp.internal.replication.ReplicationTopology;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which comparison covers the rows of each selected partition and child, so that none is counted twice. */
final class PartitionCoverage {
    /** What one publication sends of a table. */
    private record Restriction(
            @Nullable String rowFilter, @Nullable Set<String> columns, List<String> leftOut) {}

    private final Pair<Map<TableName, Relation>> relations;
    private final Pair<TableHierarchy> hierarchies;
    private final ReplicationTopology topology;
    private final boolean byPublication;
    private final Set<TableName> selected;
    private final Set<TableName> excluded;

    /** The tables whose partitions or children have row filters or column lists of their own. */
    private final Set<TableName> divided = new HashSet<>();

    /** Those that would have to be divided, but whose own rows side 2 mixes with their children's. */
    private final Set<TableName> indivisible = new HashSet<>();

    private final Set<TableName> compared = new TreeSet<>();

    PartitionCoverage(
            Pair<Map<TableName, Relation>> relations,
            Pair<TableHierarchy> hierarchies,
            ReplicationTopology topology,
            boolean byPublication,
            Set<TableName> names,
            Set<TableName> excluded) {
        this.relations = relations;
        this.hierarchies = hierarchies;
        this.topology = topology;
        this.byPublication = byPublication;
        this.excluded = excluded;
        selected = new HashSet<>(names);
        names.forEach(this::divide);
        selected.addAll(relations.side1().keySet().stream()
                .filter(this::hasTwoSelectedParents)
                .toList());
        selected.removeIf(
                name -> excluded.contains(name) || ancestors(name).stream().anyMatch(excluded::contains));
        selected.stream()
                .filter(name -> ancestors(name).stream().noneMatch(parent -> covers(parent, name)))
                .forEach(compared::add);
    }

    Set<TableName> selected() {
        return selected;
    }

    /** The selected tables that no other one covers, in order of name. */
    Set<TableName> compared() {
        return compared;
    }

    private void divide(TableName name) {
        Relation table = relations.side1().get(name);
        List<Relation> below = hierarchies.side1().descendants(name);
        if (table == null
                || below.isEmpty()
                || (table.isPartitioned() && !topology.ownEntries(table).isEmpty())) {
            return;
        }
        Stream<PublicationEntry> entries = table.isPartitioned()
                ? topology.entriesBelow(table).stream()
                : Stream.concat(Stream.of(table), below.stream()).flatMap(each -> topology.ownEntries(each).stream());
        if (entries.noneMatch(PublicationEntry::restricted)) {
            return;
        }
        if (hierarchies.side2().isPartitioned(name)
                && !topology.ownEntries(table).isEmpty()) {
            // Side 2 routes an inheritance parent's own rows into its partitions, so the tree can only be compared as
            // one.
            if (!below.stream().allMatch(child -> restrictions(child).equals(restrictions(table)))) {
                indivisible.add(name);
            }
            return;
        }
        divided.add(name);
        below.stream()
                .filter(each -> !byPublication
                        && (!each.isPartitioned() || !topology.ownEntries(each).isEmpty()))
                .forEach(each -> selected.add(each.name()));
        below.stream().filter(each -> !table.isPartitioned()).forEach(each -> divided.add(each.name()));
    }

    private Set<Restriction> restrictions(Relation table) {
        return topology.ownEntries(table).stream()
                .map(entry -> new Restriction(
                        entry.rowFilter(),
                        entry.columns() == null ? null : Set.copyOf(entry.columns()),
                        entry.leftOut()))
                .collect(Collectors.toSet());
    }

    boolean isIndivisible(TableName name) {
        return indivisible.contains(name);
    }

    private boolean hasTwoSelectedParents(TableName name) {
        return !byPublication
                && onBothSides(name)
                && ancestors(name).stream()
                                .filter(parent -> selected.contains(parent)
                                        && ancestors(parent).stream().noneMatch(selected::contains))
                                .count()
                        > 1;
    }

    private boolean covers(TableName parent, TableName name) {
        return selected.contains(parent)
                && (onBothSides(parent) || !onBothSides(name))
                && !(divided.contains(parent) && relations.side1().containsKey(name))
                && !isDetached(name, parent)
                && !isChildInItsOwnRight(name, parent)
                // Replication goes by name, so a table that it lists must be on both sides.
                && (!byPublication
                        || (onBothSides(name) && ancestors(name).stream().noneMatch(this::isUnpublishedChild)));
    }

    /** The inheritance children of compared tables that are left out because no publication lists them. */
    List<TableName> unpublishedChildren() {
        return compared.stream()
                .flatMap(name -> hierarchies.side1().descendants(name).stream())
                .map(Relation::name)
                .filter(name -> isUnpublishedChild(name)
                        && !excluded.contains(name)
                        && ancestors(name).stream().noneMatch(excluded::contains))
                .distinct()
                .toList();
    }

    private boolean isUnpublishedChild(TableName name) {
        return byPublication
                && !selected.contains(name)
                && !hierarchies.side1().ancestors(name).isEmpty()
                && !hierarchies.side1().isPartition(name);
    }

    /**
     * Whether both sides have both tables, but the first is below the second on only one of them. Partitions that are
     * published through their root may well arrive in a plain table, though.
     */
    private boolean isDetached(TableName name, TableName parent) {
        return onBothSides(name)
                && onBothSides(parent)
                && !hierarchies
                        .map(side -> side.ancestors(name).contains(parent))
                        .same()
                && !(hierarchies.side1().isPartitioned(parent)
                        && hierarchies.side2().descendants(parent).isEmpty()
                        && !topology.ownEntries(requireNonNull(relations.side1().get(parent)))
                                .isEmpty());
    }

    private Finding describeDetached(TableName name, TableName parent) {
        Side side = hierarchies.side1().ancestors(name).contains(parent) ? Side.ONE : Side.TWO;
        String detail = "\"" + name + "\" is a " + (hierarchies.get(side).isPartition(name) ? "partition" : "child")
                + " of \"" + parent + "\" on " + side + " only";
        return Finding.blocker(
                Finding.ObjectKind.PARTITION,
                name.toString(),
                detail,
                side == Side.ONE ? "Attach it on side 2." : "Detach it on side 2.");
    }

    /** Whether a comparison of the parent could not stand for one of this inheritance child of side 1. */
    private boolean isChildInItsOwnRight(TableName name, TableName parent) {
        Relation child = relations.side1().get(name);
        Relation above = relations.side1().get(parent);
        return child != null
                && above != null
                && !above.isPartitioned()
                && (child.facts().columns() > above.facts().columns()
                        || (onBothSides(name) && !hierarchies.side2().isPartition(name)));
    }

    private List<TableName> ancestors(TableName name) {
        return TableHierarchy.ancestors(hierarchies, name);
    }

    private boolean onBothSides(TableName name) {
        return relations.both(side -> side.containsKey(name));
    }

    /** A table that is compared by itself may be equal, and still be missing from its parent on one side. */
    List<Finding> faults(TableName name) {
        return Stream.of(Side.values())
                .flatMap(side -> hierarchies.get(side).ancestors(name).stream())
                .distinct()
                .filter(parent -> (byPublication || selected.contains(parent)) && isDetached(name, parent))
                .map(parent -> describeDetached(name, parent))
                .toList();
    }

    /** Empty if other comparisons cover all of it. */
    Optional<SelectedTable> select(Pair<Relation> tables, String condition) {
        TableName root = tables.side1().name();
        Pair<List<Relation>> below = Pair.of(
                side -> hierarchies.get(side).descendants(tables.get(side).name()));
        Pair<List<Relation>> byBounds = Pair.of(side -> below.get(side).stream()
                .filter(each -> excluded.contains(each.name())
                        && tables.get(side).isPartitioned()
                        && each.ancestors().stream().noneMatch(excluded::contains)
                        && (side == Side.ONE || !relations.side1().containsKey(each.name())))
                .toList());
        // Under --table2, a table below side 2's has nothing to do with its namesake, unless that is below side 1's.
        Predicate<TableName> comparedApart = name -> compared.contains(name)
                && (onBothSides(name) || divided.contains(root))
                && (tables.map(Relation::name).same() || ancestors(name).contains(root));
        Predicate<TableName> leftOut = name -> comparedApart.test(name)
                || isUnpublishedChild(name)
                || (excluded.contains(name)
                        && (divided.contains(root)
                                || !hierarchies
                                        .get(relations.side1().containsKey(name) ? Side.ONE : Side.TWO)
                                        .isPartition(name)));
        Pair<List<Relation>> all = Pair.of(side -> Stream.concat(Stream.of(tables.get(side)), below.get(side).stream())
                .filter(each -> !each.isPartitioned())
                .toList());
        Pair<List<Relation>> members = Pair.of(side -> all.get(side).stream()
                .filter(each -> Stream.concat(Stream.of(each.name()), each.ancestors().stream())
                        .filter(name -> hierarchies
                                .get(side)
                                .ancestors(name)
                                .contains(tables.get(side).name()))
                        .noneMatch(leftOut))
                .toList());
        Pair<Boolean> whole =
                Pair.of(side -> members.get(side).size() == all.get(side).size());
        if (members.both(List::isEmpty) && !whole.both(Boolean::booleanValue)) {
            return Optional.empty();
        }
        String refusal = Stream.concat(below.side1().stream(), below.side2().stream())
                .map(Relation::name)
                .flatMap(name -> tables.map(Relation::name).same() && isDetached(name, root)
                        ? Stream.of("Table " + describeDetached(name, root)
                                + ", so a repair could delete or double its rows.")
                        : excluded.contains(name) && leftOut.test(name) && !onBothSides(name)
                                ? Stream.of("Only one side has the excluded table \"" + name
                                        + "\", so its rows cannot be told on the other.")
                                : Stream.<String>empty())
                .findFirst()
                .orElse(null);
        return Optional.of(new SelectedTable(tables, members, whole, byBounds, condition, refusal));
    }
}
