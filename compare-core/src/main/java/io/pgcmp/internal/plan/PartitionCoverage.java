package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.replication.PublishedTables;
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
import java.util.stream.Stream;

/** Decides which comparison covers the rows of each selected partition and child, so that none is counted twice. */
final class PartitionCoverage {
    private final Pair<Map<TableName, Relation>> relations;
    private final TableHierarchy hierarchy;
    private final ReplicationTopology topology;
    private final boolean byPublication;
    private final Set<TableName> selected;
    private final Set<TableName> excluded;

    /** The tables whose partitions or children have row filters or column lists of their own. */
    private final Set<TableName> divided = new HashSet<>();

    private final Set<TableName> compared = new TreeSet<>();

    PartitionCoverage(
            Pair<Map<TableName, Relation>> relations,
            TableHierarchy hierarchy,
            ReplicationTopology topology,
            boolean byPublication,
            Set<TableName> names,
            Set<TableName> excluded) {
        this.relations = relations;
        this.hierarchy = hierarchy;
        this.topology = topology;
        this.byPublication = byPublication;
        this.excluded = excluded;
        selected = new HashSet<>(names);
        names.forEach(this::divide);
        selected.addAll(relations.side1().keySet().stream()
                .filter(this::hasTwoSelectedParents)
                .toList());
        selected.removeIf(name ->
                excluded.contains(name) || hierarchy.above(name).stream().anyMatch(excluded::contains));
        selected.stream()
                .filter(name -> hierarchy.above(name).stream().noneMatch(parent -> covers(parent, name)))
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
        List<Relation> below = hierarchy.below(Side.ONE, name);
        if (table == null
                || below.isEmpty()
                || (table.isPartitioned() && !topology.ownEntries(table).isEmpty())) {
            return;
        }
        Stream<PublishedTables.PublicationEntry> entries = table.isPartitioned()
                ? topology.entriesBelow(table).stream()
                : Stream.concat(Stream.of(table), below.stream()).flatMap(each -> topology.ownEntries(each).stream());
        if (entries.anyMatch(PublishedTables.PublicationEntry::restricted)) {
            divided.add(name);
            below.stream()
                    .filter(each -> !byPublication
                            && (!each.isPartitioned()
                                    || !topology.ownEntries(each).isEmpty()))
                    .forEach(each -> selected.add(each.name()));
            below.stream().filter(each -> !table.isPartitioned()).forEach(each -> divided.add(each.name()));
        }
    }

    private boolean hasTwoSelectedParents(TableName name) {
        return !byPublication
                && hierarchy.onBothSides(name)
                && hierarchy.above(name).stream()
                                .filter(parent -> selected.contains(parent)
                                        && hierarchy.above(parent).stream().noneMatch(selected::contains))
                                .count()
                        > 1;
    }

    private boolean covers(TableName parent, TableName name) {
        return selected.contains(parent)
                && (hierarchy.onBothSides(parent) || !hierarchy.onBothSides(name))
                && !(divided.contains(parent) && relations.side1().containsKey(name))
                && !isDetached(name, parent)
                && !hierarchy.isChildInItsOwnRight(name, parent)
                // Replication goes by name, so a table that it lists must be on both sides.
                && (!byPublication
                        || (hierarchy.onBothSides(name)
                                && hierarchy.above(name).stream().noneMatch(this::isUnpublishedChild)));
    }

    private boolean isUnpublishedChild(TableName name) {
        return byPublication
                && !selected.contains(name)
                && !hierarchy.above(Side.ONE, name).isEmpty()
                && !hierarchy.isPartition(Side.ONE, name);
    }

    /** Partitions that are published through their root may well arrive in a plain table. */
    private boolean isDetached(TableName name, TableName parent) {
        return hierarchy.isDetached(name, parent)
                && !(hierarchy.isPartitioned(Side.ONE, parent)
                        && hierarchy.below(Side.TWO, parent).isEmpty()
                        && !topology.ownEntries(requireNonNull(relations.side1().get(parent)))
                                .isEmpty());
    }

    /** A table that is compared by itself may be equal, and still be missing from its parent on one side. */
    List<Finding> faults(TableName name) {
        return hierarchy
                .aboveOnEitherSide(name)
                .filter(parent -> (byPublication || selected.contains(parent)) && isDetached(name, parent))
                .map(parent -> hierarchy.describeDetached(name, parent))
                .toList();
    }

    /** Empty if other comparisons cover all of it. */
    Optional<SelectedTable> pick(Pair<Relation> tables, String condition) {
        TableName root = tables.side1().name();
        Pair<List<Relation>> below =
                Pair.of(side -> hierarchy.below(side, tables.get(side).name()));
        Pair<List<Relation>> byBounds = Pair.of(side -> below.get(side).stream()
                .filter(each -> excluded.contains(each.name())
                        && tables.get(side).isPartitioned()
                        && each.ancestors().stream().noneMatch(excluded::contains)
                        && (side == Side.ONE || !relations.side1().containsKey(each.name())))
                .toList());
        Predicate<TableName> leftOut =
                name -> (compared.contains(name) && (hierarchy.onBothSides(name) || divided.contains(root)))
                        || isUnpublishedChild(name)
                        || (excluded.contains(name)
                                && (divided.contains(root)
                                        || !hierarchy.isPartition(
                                                relations.side1().containsKey(name) ? Side.ONE : Side.TWO, name)));
        Pair<List<Relation>> all = Pair.of(side -> Stream.concat(Stream.of(tables.get(side)), below.get(side).stream())
                .filter(each -> !each.isPartitioned())
                .toList());
        Pair<List<Relation>> members = Pair.of(side -> all.get(side).stream()
                .filter(each -> Stream.concat(Stream.of(each.name()), each.ancestors().stream())
                        .filter(name -> hierarchy
                                .above(side, name)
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
                        ? Stream.of("Table " + hierarchy.describeDetached(name, root)
                                + ", so a repair could delete or double its rows.")
                        : excluded.contains(name) && leftOut.test(name) && !hierarchy.onBothSides(name)
                                ? Stream.of("Only one side has the excluded table \"" + name
                                        + "\", so its rows cannot be told on the other.")
                                : Stream.<String>empty())
                .findFirst()
                .orElse(null);
        return Optional.of(new SelectedTable(tables, members, whole, byBounds, condition, refusal));
    }
}
