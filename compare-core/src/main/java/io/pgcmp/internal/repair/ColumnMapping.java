package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.repair.sql.WriteConstraints.ConstraintIndex;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says which of side 1's columns go where on side 2, and which fields must be read on each side for that. The plan
 * and its differences go by side 1's names for the columns; the target and its edits go by side 2's.
 */
final class ColumnMapping {
    /** A column that both sides have, with its place in the destination and among side 1's fields. */
    record CarriedColumn(ColumnPlan plan, int place, int formField) {}

    private final TablePlan plan;
    private final TargetTable target;
    private final NameMap.ColumnNames names;
    private final KeyReader reader;
    private final Pair<List<String>> fields;
    private final List<CarriedColumn> carried = new ArrayList<>();
    private final Set<String> inserted;

    private final Set<String> generated;

    /** For each of the destination's columns, its field on side 2, and that on side 1 or -1. */
    private final int[] oldFields;

    private final int[] newFields;
    private final int digestField;
    private final Set<String> replaced = new HashSet<>();

    /** @param uncompared the replicated columns that the plan leaves out, which an insert carries all the same */
    ColumnMapping(TablePlan plan, List<ColumnPlan> uncompared, TargetTable target) {
        this.plan = plan;
        this.target = target;
        names = plan.tables().side2().columnNames();
        reader = new KeyReader(plan);

        generated = target.columns().stream()
                .filter(Column::generated)
                .map(Column::name)
                .collect(Collectors.toSet());
        newFields = new int[target.columns().size()];
        Arrays.fill(newFields, -1);
        fields = Pair.of(side -> new ArrayList<>(plan.fields(side)));
        plan.columns().forEach(this::carry);
        uncompared.forEach(this::carry);
        inserted = writable(carried.stream().map(column -> column.plan.name()).toList());
        oldFields = plan.tables().side2().columns().stream()
                .mapToInt(column -> field(Side.TWO, plan.travelling(column)))
                .toArray();
        digestField = field(
                Side.TWO, target.digest(target.names(), name -> plan.alias() + "." + Sql.name(names.onSide1(name))));

        target.constraints().identities().forEach(name -> replaced.add(names.onSide1(name)));
        conflictingIndexes().forEach(index -> replaced.addAll(index.columns()));
    }

    private void carry(ColumnPlan column) {
        int place = target.names().indexOf(nameOnSide2(column));
        newFields[place] = field(Side.ONE, plan.carried(column));
        carried.add(new CarriedColumn(
                column, place, field(Side.ONE, column.forms().side1().compared())));
    }

    /** Most of what is needed is among the compared fields already. */
    private int field(Side side, String sql) {
        List<String> all = fields.get(side);
        if (!all.contains(sql)) {
            all.add(sql);
        }
        return all.indexOf(sql);
    }

    String nameOnSide2(ColumnPlan column) {
        return names.onSide2(column.name());
    }

    TablePlan plan() {
        return plan;
    }

    TargetTable target() {
        return target;
    }

    KeyReader reader() {
        return reader;
    }

    RowLayout rows() {
        return reader.rows();
    }

    List<CarriedColumn> carried() {
        return carried;
    }

    List<String> extraFields(Side side) {
        return fields.get(side)
                .subList(plan.fields(side).size(), fields.get(side).size());
    }

    String digest(TextTuple row2) {
        return requireNonNull(row2.get(digestField));
    }

    /** The indexes in which rows of different keys can be in each other's way, with side 1's names for their columns. */
    List<ConstraintIndex> conflictingIndexes() {
        // Any column may feed a generated one.
        ConstraintIndex onAllColumns = new ConstraintIndex(plan.layout().columns(), false);
        return target.constraints().indexes().stream()
                .filter(index -> !index.plain() || !index.columns().containsAll(target.key()))
                .map(index -> Collections.disjoint(index.columns(), generated)
                        ? new ConstraintIndex(
                                index.columns().stream().map(names::onSide1).toList(), index.plain())
                        : onAllColumns)
                .toList();
    }

    /** Whether the server may store something other than what it is given. */
    boolean mayDeviate() {
        return target.constraints().reacts() || inserted.size() < carried.size();
    }

    boolean replacesAny() {
        return !replaced.isEmpty();
    }

    /** The edit that repairs a difference, from the fields of its rows. */
    RowEdit edit(Difference difference, @Nullable TextTuple row1, @Nullable TextTuple row2) {
        TextTuple values = row1 == null ? TextTuple.NONE : row1.select(newFields);
        if (row2 == null) {
            return new RowEdit(RowEdit.Operation.INSERT, inserted, values, null, null);
        }
        RowEdit.Operation update = Collections.disjoint(replaced, difference.columns())
                ? RowEdit.Operation.UPDATE
                : RowEdit.Operation.REPLACE;
        RowEdit.Operation kind = row1 == null ? RowEdit.Operation.DELETE : update;
        return new RowEdit(kind, writable(difference.columns()), values, digest(row2), row2.select(oldFields));
    }

    private Set<String> writable(List<String> columns) {
        List<String> kept = new ArrayList<>(columns);
        kept.replaceAll(names::onSide2);
        kept.removeAll(generated);
        return Set.of(kept.toArray(new String[0]));
    }
}
