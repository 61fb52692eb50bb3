package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.plan.TablePlanner;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.repair.sql.WriteConstraints;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** A table made ready for repair. */
record TablePreparation(ColumnMapping mapping, AssignmentCastCheck castCheck) {

    /** Reads what is needed of side 2's catalog, and refuses a table that cannot be written to exactly. */
    static TablePreparation of(SessionPair sessions, TablePlan plan, boolean apply) {
        Table table = plan.tables().side2();
        if (table.name().equals(Table.largeObjects().name())) {
            throw new PgcmpException("large objects cannot be repaired")
                    .hint("Copy them with pg_dump, or leave out --large-objects.");
        }
        if (!table.relation().isTable()) {
            throw new PgcmpException("\"" + table.name() + "\" is not a table on side 2, so it cannot be repaired");
        }
        if (table.refusal() != null) {
            throw new PgcmpException("table \"" + table.name() + "\" cannot be repaired").detail(table.refusal());
        }
        if (!table.physical()) {
            throw new PgcmpException("cannot read whole rows of table \"" + table.name() + "\" on side 2")
                    .hint("A repair needs SELECT on the table, not just on columns, and no foreign partition.");
        }
        // An insert carries every replicated column, whichever are compared.
        TablePlan whole = TablePlanner.withAllColumns(sessions, plan);
        Map<Side, TransferZone> zones = new HashMap<>(whole.zones());
        zones.putAll(plan.zones());
        TransferZone zone1 = zones.get(Side.ONE);
        if (zone1 != null && !zone1.name().equals(plan.settings().timeZone())) {
            throw new PgcmpException("a column of table \"" + plan.name()
                            + "\" that is not compared depends on side 1's time zone")
                    .hint("Compare the columns that are timestamptz on side 1 only, too.");
        }
        List<String> compared = plan.columns().stream().map(ColumnPlan::name).toList();

        WriteConstraints constraints = WriteConstraints.read(sessions.side2(), table, plan.settings());
        List<String> key = plan.key().stream()
                .map(ColumnPlan::name)
                .map(table.columnNames()::onSide2)
                .toList();
        SessionSettings writing = writingSettings(plan, constraints);
        boolean replicaRole = constraints.usesReplicaRole(sessions.side2(), table, apply);
        Long seed = apply ? ThreadLocalRandom.current().nextLong() : null;
        Table own = table.own();
        TargetTable target =
                new TargetTable(own, own.columns(), key, plan.escapesBytes(), writing, constraints, replicaRole, seed);
        List<ColumnPlan> uncompared = whole.columns().stream()
                .filter(column -> !compared.contains(column.name()))
                .toList();
        ColumnMapping mapping = new ColumnMapping(plan, uncompared, target);
        return new TablePreparation(mapping, new AssignmentCastCheck(mapping, zones.get(Side.TWO)));
    }

    /**
     * The function of a check, default or index may use bare names, so it gets side 2's own search path. A value of
     * regclass and its like prints by that path, though, and must be written as it was read.
     */
    private static SessionSettings writingSettings(TablePlan plan, WriteConstraints constraints) {
        SessionSettings reading = plan.settings();
        Table table = plan.tables().side2();
        if (constraints.functionSchemas().isEmpty()
                || table.columns().stream().anyMatch(column -> printsNames(column.type()))) {
            return reading;
        }
        Set<String> searchPath = new LinkedHashSet<>(requireNonNull(reading.searchPath()));
        searchPath.addAll(plan.servers().side2().searchPath());
        searchPath.addAll(constraints.functionSchemas());
        searchPath.add(table.name().schema());
        return new SessionSettings(reading.timeZone(), List.copyOf(searchPath), reading.lockTimeout());
    }

    private static boolean printsNames(DataType type) {
        return (type.isBuiltIn() && type.name().startsWith("reg"))
                || type.parts().stream().anyMatch(TablePreparation::printsNames);
    }
}
