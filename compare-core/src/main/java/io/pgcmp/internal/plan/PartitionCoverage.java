package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.plan.SelectedTable.SelectedSide;
import io.pgcmp.internal.replication.PublicationEntry;
import io.pgcmp.internal.replication.ReplicationTopology;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which comparison covers the rows of each selected partition and child, so that none is counted twice. */
final class PartitionCoverage {
    /** What one publication sends of a table. */
    private record Restriction(
            @Nullable String rowFilter, @Nullable Set<String> columns, List<String> leftOut) {}

    private final Pair<TableHierarchy> hierarchies;
    private final TablePairing pairing;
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
            TablePairing pairing,
            ReplicationTopology topology,
            boolean byPublication,
            Set<TableName> names,
            Set<TableName> excluded) {
        hierarchies = pairing.paired();
        this.pairing = pairing;
        this.topology = topology;
        this.byPublication = byPublication;
        this.excluded = excluded;
        selected = new HashSet<>(names);
        names.forEach(this::divide);
        selected.addAll(hierarchies.side1().relations().stream()
                .map(Relation::name)
                .filter(this::hasTwoSelectedParents)
                .toList());
        selected.removeIf(name -> pairing.isWithin(name, excluded));
        compared.addAll(selected);
        compared.removeIf(name -> pairing.ancestors(name).stream().anyMatch(parent -> covers(parent, name)));
    }

    Set<TableName> selected() {
        return selected;
    }

    /** The selected tables that no other one covers, in order of name. */
    Set<TableName> compared() {
        return compared;
    }

    private void divide(TableName name) {
        Relation table = hierarchies.side1().get(name);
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
            // Side 2 routes an inheritance parent's own rows into its partitions, so the tree is compared as one.
            if (!below.stream().allMatch(child -> restrictions(child).equals(restrictions(table)))) {
                indivisible.add(name);
            }
            return;
        }
        divided.add(name);
        for (Relation each : below) {
            if (!byPublication
                    && (!each.isPartitioned() || !topology.ownEntries(each).isEmpty())) {
                selected.add(each.name());
            }
            if (!table.isPartitioned()) {
                divided.add(each.name());
            }
        }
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
        Predicate<TableName> topmost = parent ->
                selected.contains(parent) && pairing.ancestors(parent).stream().noneMatch(selected::contains);
        List<TableName> above = pairing.ancestors(name);
        return above.size() > 1
                && !byPublication
                && onBothSides(name)
                && above.stream().filter(topmost).count() > 1;
    }

    private boolean covers(TableName parent, TableName name) {
        return selected.contains(parent)
                && (onBothSides(parent) || !onBothSides(name))
                && !(divided.contains(parent) && hierarchies.side1().has(name))
                && !isDetached(name, parent)
                && !isChildInItsOwnRight(name, parent)
                // Replication goes by name, so a table that it lists must be on both sides.
                && (!byPublication
                        || (onBothSides(name)
                                && pairing.ancestors(name).stream().noneMatch(this::isUnpublishedChild)));
    }

    /** The inheritance children of compared tables that are left out because no publication lists them. */
    List<TableName> unpublishedChildren() {
        return compared.stream()
                .flatMap(name -> hierarchies.side1().descendants(name).stream())
                .map(Relation::name)
                .filter(name -> isUnpublishedChild(name) && !pairing.isWithin(name, excluded))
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
     * published through their root may well arrive in a plain table, though. And the tables below a renamed one
     * need have nothing to do with their namesakes.
     */
    private boolean isDetached(TableName name, TableName parent) {
        return onBothSides(name)
                && onBothSides(parent)
                && !pairing.names().renamesAlone(parent)
                && isBelow(Side.ONE, name, parent) != isBelow(Side.TWO, name, parent)
                && !(hierarchies.side1().isPartitioned(parent)
                        && hierarchies.side2().descendants(parent).isEmpty()
                        && !topology.ownEntries(
                                        requireNonNull(hierarchies.side1().get(parent)))
                                .isEmpty());
    }

    private Finding describeDetached(TableName name, TableName parent) {
        Side side = isBelow(Side.ONE, name, parent) ? Side.ONE : Side.TWO;
        String detail = "\"" + name + "\" is a " + (hierarchies.get(side).isPartition(name) ? "partition" : "child")
                + " of \"" + parent + "\" on " + side + " only";
        String remedy = side == Side.ONE ? "Attach it on side 2." : "Detach it on side 2.";
        return Finding.blocker(Finding.ObjectKind.PARTITION, name.toString(), detail, remedy);
    }

    /** Whether a comparison of the parent could not stand for one of this inheritance child of side 1. */
    private boolean isChildInItsOwnRight(TableName name, TableName parent) {
        Relation child = hierarchies.side1().get(name);
        Relation above = hierarchies.side1().get(parent);
        return child != null
                && above != null
                && !above.isPartitioned()
                && (child.columnCount() > above.columnCount()
                        || (onBothSides(name) && !hierarchies.side2().isPartition(name)));
    }

    private boolean isBelow(Side side, TableName name, TableName parent) {
        return hierarchies.get(side).ancestors(name).contains(parent);
    }

    private boolean onBothSides(TableName name) {
        return hierarchies.both(side -> side.has(name));
    }

    /** A table that is compared by itself may be equal, and still be missing from its parent on one side. */
    List<Finding> faults(TableName name) {
        Set<TableName> parents = new LinkedHashSet<>();
        hierarchies.forEach(side -> parents.addAll(side.ancestors(name)));
        parents.removeIf(parent -> !(byPublication || selected.contains(parent)) || !isDetached(name, parent));
        return parents.stream().map(parent -> describeDetached(name, parent)).toList();
    }

    /** Empty if other comparisons cover all of it. */
    Optional<SelectedTable> select(Pair<Relation> tables, String condition) {
        Pair<TableName> roots = tables.map(Relation::name);
        Pair<SelectedSide> sides = Pair.of(side -> select(side, tables.get(side), roots));
        return sides.both(each -> each.members().isEmpty()) && !sides.both(SelectedSide::whole)
                ? Optional.empty()
                : Optional.of(new SelectedTable(sides, condition, refusal(roots)));
    }

    private SelectedSide select(Side side, Relation table, Pair<TableName> roots) {
        UnaryOperator<Relation> ownName = side == Side.ONE ? each -> each : pairing::onSide2;
        List<Relation> members = new ArrayList<>(table.isPartitioned() ? List.of() : List.of(ownName.apply(table)));
        List<Relation> byBounds = new ArrayList<>();
        boolean whole = true;
        for (Relation each : hierarchies.get(side).descendants(table.name())) {
            if (table.isPartitioned()
                    && excluded.contains(each.name())
                    && Collections.disjoint(excluded, each.ancestors())
                    && (side == Side.ONE || !hierarchies.side1().has(each.name()))) {
                byBounds.add(ownName.apply(each));
            }
            if (each.isPartitioned()) {
                continue;
            }
            if (Stream.concat(Stream.of(each.name()), each.ancestors().stream())
                    .anyMatch(name -> isBelow(side, name, table.name()) && isLeftOut(name, roots))) {
                whole = false;
            } else {
                members.add(ownName.apply(each));
            }
        }
        return new SelectedSide(ownName.apply(table), members, whole, byBounds);
    }

    /** Whether a table below the roots is left unread. An excluded partition is read, and left out by its bounds. */
    private boolean isLeftOut(TableName name, Pair<TableName> roots) {
        boolean rootIsDivided = divided.contains(roots.side1());
        // Below a renamed root, a table is related to its namesake only if that is below side 1's root.
        boolean comparedApart = compared.contains(name)
                && (onBothSides(name) || rootIsDivided)
                && ((roots.same() && !pairing.names().renamesAlone(roots.side1()))
                        || pairing.ancestors(name).contains(roots.side1()));
        TableHierarchy hierarchy = hierarchies.get(hierarchies.side1().has(name) ? Side.ONE : Side.TWO);
        return comparedApart
                || isUnpublishedChild(name)
                || (excluded.contains(name) && (rootIsDivided || !hierarchy.isPartition(name)));
    }

    /** Why side 2's table must not be written to, if that is so. */
    private @Nullable String refusal(Pair<TableName> roots) {
        List<Relation> below = new ArrayList<>(hierarchies.side1().descendants(roots.side1()));
        below.addAll(hierarchies.side2().descendants(roots.side2()));
        for (Relation each : below) {
            TableName name = each.name();
            if (roots.same() && isDetached(name, roots.side1())) {
                return "Table " + describeDetached(name, roots.side1()).detail()
                        + ", so a repair could delete or double its rows.";
            }
            if (excluded.contains(name) && isLeftOut(name, roots) && !onBothSides(name)) {
                return "Only one side has the excluded table \"" + name
                        + "\", so its rows cannot be told on the other.";
            }
        }
        return null;
    }
}
