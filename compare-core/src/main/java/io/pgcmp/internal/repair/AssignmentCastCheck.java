package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.repair.sql.ValuesList;
import io.pgcmp.internal.sql.CopyText;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    private final List<ColumnMapping.CarriedColumn> doubtful;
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
    void check(
            Session side2,
            List<KeyRepair.RowRepair> rowRepairs,
            BiConsumer<KeyRepair.RowRepair, PgcmpException> unfit) {
        if (doubtful.isEmpty()) {
            return;
        }
        bisector.run(
                side2,
                rowRepairs.stream().filter(rowRepair -> rowRepair.row1 != null).toList(),
                some -> {
                    if (zone != null) {
                        addOffsets(side2, some, zone);
                    }
                    List<TextTuple> forms = read(
                            side2,
                            target.settings(),
                            some,
                            column -> column.forms().side2().compared());
                    for (int i = 0; i < some.size(); i++) {
                        KeyRepair.RowRepair rowRepair = some.get(i);
                        lost(rowRepair, forms.get(i))
                                .ifPresent(column -> unfit.accept(
                                        rowRepair,
                                        new PgcmpException("column " + column.sql() + " is " + column.declared()
                                                + " on side 2, which cannot hold the value")));
                    }
                },
                unfit);
    }

    private Optional<Column> lost(KeyRepair.RowRepair rowRepair, TextTuple forms) {
        for (int i = 0; i < doubtful.size(); i++) {
            ColumnMapping.CarriedColumn column = doubtful.get(i);
            if (rowRepair.edit.columns().contains(column.plan().name())
                    && !Objects.equals(
                            forms.get(i), requireNonNull(rowRepair.row1).get(column.formField()))) {
                return Optional.of(column.plan().columns().side2());
            }
        }
        return Optional.empty();
    }

    private void addOffsets(Session side2, List<KeyRepair.RowRepair> rowRepairs, TransferZone reading) {
        List<TextTuple> texts = read(
                side2,
                target.settings().withTimeZone(reading.name()),
                rowRepairs,
                column -> mapping.plan().travelling(column.columns().side2()));
        for (int i = 0; i < doubtful.size(); i++) {
            ColumnMapping.CarriedColumn column = doubtful.get(i);
            for (int row = 0; column.plan().type(Side.TWO).holds("timestamptz") && row < rowRepairs.size(); row++) {
                KeyRepair.RowRepair rowRepair = rowRepairs.get(row);
                rowRepair.edit =
                        rowRepair.edit.with(column.place(), texts.get(row).get(i));
            }
        }
    }

    /** A field for each doubtful column of each repair, as if its values were a row of side 2. */
    private List<TextTuple> read(
            Session side2,
            SessionSettings settings,
            List<KeyRepair.RowRepair> rowRepairs,
            Function<ColumnPlan, String> field) {
        ValuesList valuesList = new ValuesList(rowRepairs.size())
                .add(
                        target,
                        doubtful.stream().map(column -> column.plan().name()).toList(),
                        rowRepairs.stream().map(rowRepair -> rowRepair.edit).toList());
        String casts = doubtful.stream()
                .map(column -> column.plan().columns().side2())
                .map(column -> target.text(column.sql()) + "::" + column.declared() + " AS " + column.sql())
                .collect(joining(", "));
        String select = " SELECT "
                + doubtful.stream().map(column -> field.apply(column.plan())).collect(joining(", "))
                + " FROM (SELECT pgcmp_row, " + casts + " FROM change OFFSET 0) t ORDER BY pgcmp_row";
        side2.begin(settings, "");
        List<TextTuple> rows = BatchBisector.refusable(
                () -> CopyText.all(side2.copy("WITH " + valuesList.compact(side2) + select, false)));
        side2.commit();
        return rows;
    }
}
