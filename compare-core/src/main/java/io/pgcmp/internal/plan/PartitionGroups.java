package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.SelectedTable.SelectedSide;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Divides a table whose partitions or children are too many to be locked at once. A query locks each of them and each
 * of their indexes, in a lock table of fixed size that the application needs too. Each part is planned as a table.
 */
final class PartitionGroups {
    /** Some rows of the table on both sides: those that meet the condition, which may be empty. */
    record TablePart(Pair<Table> tables, String condition) {}

    private static final String PARTIAL_READ_REFUSAL =
            "Only some of its partitions or children are read, and through a query. A repair needs their own names, and privileges on each.";

    /** A table is divided if it needs more than one such share of the lock table. Parts must not depend on --jobs. */
    private static final int LOCK_TABLE_SHARES = 8;

    private final SessionPair sessions;
    private final SelectedTable selected;
    private final Pair<Table> tables;
    private final TablePairing pairing;

    private final Pair<Long> lockTableSize;

    private final boolean hashesAgree;
    private final Map<Side, PartitionConditions> bounds = new EnumMap<>(Side.class);
    private final List<TablePart> parts = new ArrayList<>();
    private long maxWorkers = Long.MAX_VALUE;

    PartitionGroups(
            SessionPair sessions,
            SelectedTable selected,
            Pair<Table> tables,
            TablePairing pairing,
            Pair<Long> lockTableSize,
            boolean hashesAgree) {
        this.pairing = pairing;
        this.hashesAgree = hashesAgree;
        this.sessions = sessions;
        this.selected = selected;
        this.tables = tables;
        this.lockTableSize = lockTableSize;
    }

    List<TablePart> parts() {
        if (!fits(Side.ONE, members(Side.ONE)) || !fits(Side.TWO, members(Side.TWO))) {
            Set<TableName> names = new HashSet<>();
            if (divide()
                    && parts.stream()
                            .allMatch(part -> names.add(part.tables.side1().name()))) {
                return parts;
            }
            requireRoom(Side.ONE);
            requireRoom(Side.TWO);
        }
        return List.of(new TablePart(Pair.of(this::whole), ""));
    }

    /** How many workers can read such parts at once in half of the lock table. To be asked after {@link #parts}. */
    long maxWorkers() {
        return maxWorkers;
    }

    private void countLocks(Side side, List<Relation> members) {
        maxWorkers = Math.min(maxWorkers, lockTableSize.get(side) / 2 / Math.max(1, locks(members)));
    }

    private List<Relation> members(Side side) {
        return selected.sides().get(side).members();
    }

    private Table whole(Side side) {
        List<Relation> members = members(side);
        Table table = tables.get(side);
        countLocks(side, members);
        if (selected.sides().get(side).whole() || selected.sides().get(side).isAlone()) {
            return table;
        }
        // A repair writes to one table of an inheritance tree at a time in any case.
        return !table.relation().isPartitioned() && areGranted(members)
                ? query(side, table.name(), members, "")
                : read(side, table.name(), members, "");
    }

    private static long locks(List<Relation> members) {
        long locks = 0;
        for (Relation member : members) {
            locks += member.locks();
        }
        return locks;
    }

    private boolean fits(Side side, List<Relation> members) {
        return members.size() <= 1 || locks(members) <= maxLocks(side);
    }

    private long maxLocks(Side side) {
        return lockTableSize.get(side) / LOCK_TABLE_SHARES;
    }

    /** What cannot be divided may take half of the lock table, and is then read by one worker. */
    private void requireRoom(Side side) {
        List<Relation> members = members(side);
        if (members.size() > 1 && locks(members) > lockTableSize.get(side) / 2) {
            throw new PgcmpException("table \"" + tables.get(side).name() + "\" needs " + locks(members)
                            + " locks at once on " + side + ", too many for the server's lock table")
                    .detail("It cannot be read in parts with these layouts and privileges.")
                    .hint("Grant SELECT on the partitions, or raise max_locks_per_transaction.");
        }
    }

    private boolean divide() {
        Pair<Map<String, Relation>> unpaired = Pair.of(side -> new LinkedHashMap<>());
        for (Side side : Side.values()) {
            members(side).forEach(member -> unpaired.get(side).put(identity(side, member), member));
            if (unpaired.get(side).size() != members(side).size()) {
                return false; // Two members have one identity.
            }
        }
        if (!isDivisible(Side.ONE) || !isDivisible(Side.TWO)) {
            return false;
        }
        Pair<List<Relation>> alone =
                Pair.of(side -> members(side).stream().map(Relation::alone).toList());
        Pair<Map<Long, Table>> details = sessions.both(session -> TableReader.read(session, alone.get(session.side())));
        // A partitioned table routes rows by its bounds, whichever table holds them on the other side, so names
        // pair nothing. Nor is a plain table the counterpart of a parent's own rows.
        boolean pairable = selected.relations().map(Relation::isPartitioned).same()
                && !selected.sides().either(SelectedSide::isAlone);
        for (String identity : List.copyOf(unpaired.side1().keySet())) {
            if (pairable && unpaired.side2().containsKey(identity)) {
                Pair<Relation> pair = unpaired.map(left -> requireNonNull(left.remove(identity)));
                add(member(Side.ONE, pair.side1(), details), member(Side.TWO, pair.side2(), details), "");
            }
        }
        Pair<List<Relation>> rest = unpaired.map(left -> List.copyOf(left.values()));
        TableName name = tables.side1().name();
        boolean paired = !parts.isEmpty();
        if (rest.both(List::isEmpty)) {
            return true;
        } else if (fits(Side.ONE, rest.side1()) && bounds(Side.TWO).arePortable()) {
            for (Relation partition : rest.side2()) {
                String inBounds = bounds(Side.TWO).of(List.of(partition));
                add(read(Side.ONE, partition.name(), rest.side1(), inBounds), member(Side.TWO, partition, details), "");
            }
            String outOfBounds = bounds(Side.TWO).of(rest.side2()) + " IS NOT TRUE";
            Table none = read(Side.TWO, tables.side2().name(), List.of(), "")
                    .refusing("Side 2 has no partition for these rows.");
            add(read(Side.ONE, name, rest.side1(), outOfBounds), none, "");
        } else if (fits(Side.ONE, rest.side1()) && fits(Side.TWO, rest.side2()) && paired) {
            // The name must be free: an inheritance parent has taken its own.
            TableName first = (rest.side1().isEmpty() ? rest.side2() : rest.side1())
                    .get(0)
                    .name();
            add(read(Side.ONE, first, rest.side1(), ""), read(Side.TWO, first, rest.side2(), ""), "");
        } else if (fits(Side.TWO, members(Side.TWO)) && bounds(Side.ONE).arePortable()) {
            parts.clear();
            Spool.inBatches(members(Side.ONE), Integer.MAX_VALUE, maxLocks(Side.ONE), Relation::locks, group -> {
                Table side1 = read(Side.ONE, group.get(0).name(), group, "");
                add(side1, whole(Side.TWO), bounds(Side.ONE).of(group));
            });
            String outOfBounds = bounds(Side.ONE).of(members(Side.ONE)) + " IS NOT TRUE";
            add(read(Side.ONE, name, List.of(), ""), whole(Side.TWO), outOfBounds);
        } else {
            return false;
        }
        return true;
    }

    private void add(Table side1, Table side2, String condition) {
        parts.add(new TablePart(new Pair<>(side1, side2), condition));
    }

    /** What makes two members counterparts: partitions' bounds, or else the name. */
    private String identity(Side side, Relation member) {
        return selected.relations().both(Relation::isPartitioned)
                ? bounds(side).identity(member)
                : (side == Side.ONE ? member.name() : pairing.pairedName(member.name())).toString();
    }

    private boolean isDivisible(Side side) {
        List<Relation> members = members(side);
        return (fits(side, members) || areGranted(members) || bounds(side).prune())
                && (!selected.relations().both(Relation::isPartitioned)
                        || bounds(side).routeAlike());
    }

    private static boolean areGranted(List<Relation> members) {
        return members.stream().allMatch(Relation::granted);
    }

    private PartitionConditions bounds(Side side) {
        return bounds.computeIfAbsent(
                side, each -> new PartitionConditions(sessions.get(side), tables, members(side), hashesAgree));
    }

    private Table member(Side side, Relation member, Pair<Map<Long, Table>> details) {
        return member.granted()
                ? requireNonNull(details.get(side).get(member.oid()))
                        .renamed(tables.get(side).columnNames())
                : read(side, member.name(), List.of(member), "");
    }

    /** A {@link #query} through which side 2 cannot be repaired. */
    private Table read(Side side, TableName name, List<Relation> members, String condition) {
        return query(side, name, members, condition).refusing(side == Side.TWO ? PARTIAL_READ_REFUSAL : null);
    }

    /** The rows of some members that meet a condition. Only what the query has to read is locked. */
    private Table query(Side side, TableName name, List<Relation> members, String condition) {
        countLocks(side, members);
        Table table = tables.get(side);
        // A foreign child that is left out does not hide the others' system columns.
        boolean physical = table.physical()
                || (!members.isEmpty()
                        && areGranted(members)
                        && members.stream().allMatch(Relation::isTable));
        String select = Stream.concat(
                        physical ? Table.SYSTEM_COLUMNS.stream() : Stream.empty(),
                        table.columns().stream().filter(Column::readable).map(Column::sql))
                .collect(joining(", ", "SELECT ", " FROM "));
        String query;
        if (members.isEmpty()) {
            query = select + table.only(table.name().sql(), physical) + " t WHERE false";
        } else if (areGranted(members)) {
            query = members.stream()
                    .map(member -> select + table.only(member.name().sql(), physical) + " t" + Sql.where(condition))
                    .collect(joining(" UNION ALL "));
        } else {
            String oids = Sql.array(members.stream().map(Relation::oid).toList());
            String inMembers = bounds(side).prune() ? bounds(side).of(members) : "tableoid = ANY (" + oids + "::oid[])";
            query = select + table.from() + " t" + Sql.where(inMembers, condition);
        }
        return table.part(name, query, members.size() / (1.0 + table.size().partitions()), physical);
    }
}
