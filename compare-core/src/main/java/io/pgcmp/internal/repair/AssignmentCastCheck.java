package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.repair.ColumnMapping.CarriedColumn;
import io.pgcmp.internal.repair.KeyRepair.RowRepair;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.repair.sql.ValuesList;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where the two sides' types or encodings differ, has side 2 read side 1's values without storing them, and finds those
 * that it would refuse, round or cut short. It writes nothing, so a script leaves out the same rows as a repair.
 */
final class AssignmentCastCheck {
    private final ColumnMapping mapping;
    private final TargetTable target;
    private final List<CarriedColumn> doubtful;
    private final @Nullable TransferZone zone;
    private final BatchBisector bisector = new BatchBisector();

    /** @param zone the one in which side 2 reads a timestamp without an offset, if it has to */
    AssignmentCastCheck(ColumnMapping mapping, @Nullable TransferZone zone) {
        this.mapping = mapping;
        this.zone = zone;
        target = mapping.target();
        boolean sameEncoding =
                mapping.plan().servers().map(ServerFacts::encoding).same();
        doubtful = mapping.carried().stream()
                .filter(column -> !column.plan().columns().side2().generated())
                .filter(column -> !sameEncoding
                        || column.plan().type(Side.TWO).holds("money")
                        || !column.plan().columns().map(Column::type).same())
                .toList();
    }

    /** Reports each repair that does not fit. In the others, timestamps get the offset that side 2 would give them. */
    void check(Session side2, List<RowRepair> rowRepairs, BiConsumer<RowRepair, PgcmpException> unfit) {
        if (doubtful.isEmpty()) {
            return;
        }
        List<RowRepair> withValues =
                rowRepairs.stream().filter(each -> each.row1 != null).toList();
        bisector.run(side2, withValues, some -> checkTogether(side2, some, unfit), unfit);
    }

    private void checkTogether(Session side2, List<RowRepair> rowRepairs, BiConsumer<RowRepair, PgcmpException> unfit) {
        if (zone != null) {
            addOffsets(side2, rowRepairs, zone);
        }
        Function<ColumnPlan, String> compared = column -> column.forms().side2().compared();
        List<TextTuple> forms = read(side2, target.settings(), rowRepairs, compared);
        for (int row = 0; row < rowRepairs.size(); row++) {
            Column lost = firstLost(rowRepairs.get(row), forms.get(row));
            if (lost != null) {
                String reason =
                        "column " + lost.sql() + " is " + lost.declared() + " on side 2, which cannot hold the value";
                unfit.accept(rowRepairs.get(row), new PgcmpException(reason));
            }
        }
    }

    /** The first column to be written whose value came out otherwise on side 2. */
    private @Nullable Column firstLost(RowRepair rowRepair, TextTuple forms) {
        TextTuple row1 = requireNonNull(rowRepair.row1);
        for (int i = 0; i < doubtful.size(); i++) {
            CarriedColumn column = doubtful.get(i);
            if (rowRepair.edit.columns().contains(mapping.nameOnSide2(column.plan()))
                    && !Objects.equals(forms.get(i), row1.get(column.formField()))) {
                return column.plan().columns().side2();
            }
        }
        return null;
    }

    private void addOffsets(Session side2, List<RowRepair> rowRepairs, TransferZone reading) {
        SessionSettings inZone = target.settings().withTimeZone(reading.name());
        Function<ColumnPlan, String> travelling =
                column -> mapping.plan().travelling(column.columns().side2());
        List<TextTuple> texts = read(side2, inZone, rowRepairs, travelling);
        for (int i = 0; i < doubtful.size(); i++) {
            CarriedColumn column = doubtful.get(i);
            for (int row = 0; column.plan().type(Side.TWO).holds("timestamptz") && row < rowRepairs.size(); row++) {
                RowRepair rowRepair = rowRepairs.get(row);
                rowRepair.edit =
                        rowRepair.edit.with(column.place(), texts.get(row).get(i));
            }
        }
    }

    /** A field for each doubtful column of each repair, as if its values were a row of side 2. */
    private List<TextTuple> read(
            Session side2, SessionSettings settings, List<RowRepair> rowRepairs, Function<ColumnPlan, String> field) {
        List<ColumnPlan> columns = doubtful.stream().map(CarriedColumn::plan).toList();
        List<String> names = columns.stream().map(mapping::nameOnSide2).toList();
        List<RowEdit> edits = rowRepairs.stream().map(each -> each.edit).toList();
        ValuesList valuesList = new ValuesList(edits.size()).add(target, names, edits);
        String casts = columns.stream()
                .map(column -> target.text(Sql.name(mapping.nameOnSide2(column))) + "::"
                        + column.columns().side2().declared() + " AS " + Sql.name(column.name()))
                .collect(joining(", "));
        String select = " SELECT "
                + columns.stream().map(field).collect(joining(", "))
                + " FROM (SELECT pgcmp_row, " + casts + " FROM change OFFSET 0) t ORDER BY pgcmp_row";
        side2.begin(settings, "");
        List<TextTuple> rows = BatchBisector.refusable(() -> side2.rows("WITH " + valuesList.compact(side2) + select));
        side2.commit();
        return rows;
    }
}
