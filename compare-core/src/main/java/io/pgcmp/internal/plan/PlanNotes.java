package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Collation;
import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.plan.types.ColumnExpressions;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The notes on differences between the two sides that change no verdict. */
final class PlanNotes {
    private PlanNotes() {}

    static List<Note> onServers(Pair<ServerFacts> servers) {
        List<Note> notes = new ArrayList<>();
        contrast(notes, Note.Code.SERVER_SETTING, "the PostgreSQL version", servers.map(ServerFacts::version));
        contrast(notes, Note.Code.SERVER_SETTING, "the encoding", servers.map(ServerFacts::encoding));
        if (ColumnExpressions.comparesBytes(servers)) {
            notes.add(Note.Code.SQL_ASCII.note(
                    "because of SQL_ASCII, text is compared as bytes and shown with \\ooo for those above 127"));
        }
        return notes;
    }

    static List<Note> onTable(
            Pair<Table> tables, List<String> key, Collection<ColumnPlan> compared, Map<Side, TransferZone> zones) {
        List<Note> notes = new ArrayList<>();
        if (key.isEmpty()) {
            notes.add(Note.Code.NO_KEY.note(
                    "there is no usable key, so whole rows are counted and none is reported as changed"));
        } else if (tables.side1().isUnique(key) && !tables.side2().isUnique(key)) {
            notes.add(Note.Code.KEY_NOT_UNIQUE.note("the key is not declared unique and NOT NULL on side 2"));
        }
        NameMap.ColumnNames names = tables.side2().columnNames();
        for (Column column : tables.side2().own().columns()) {
            String name1 = names.onSide1(column.name());
            if (tables.side1().column(name1).isEmpty()) {
                notes.add(Note.Code.EXTRA_COLUMN.note("column " + column.sql() + " exists only on side 2"));
            } else if (!name1.equals(column.name())) {
                notes.add(
                        Note.Code.OTHER_NAME.note("column " + Sql.name(name1) + " is " + column.sql() + " on side 2"));
            }
        }
        for (ColumnPlan column : compared) {
            Pair<Column> pair = column.columns();
            String name = pair.side1().sql();
            contrast(notes, Note.Code.COLUMN_TYPE, "the type of column " + name, pair.map(Column::declared));
            if (key.contains(column.name()) && pair.both(each -> each.collation() != null)) {
                Pair<Collation> collations = pair.map(each -> requireNonNull(each.collation()));
                String what = "the collation of key column " + name;
                contrast(notes, Note.Code.KEY_COLLATION, what, collations.map(Collation::toString));
                for (Side side : Side.values()) {
                    if (collations.get(side).stale()) {
                        notes.add(Note.Code.CORRUPT_INDEX.note(
                                what + " has changed version on " + side + " since its indexes were built"));
                    }
                }
            }
        }
        zones.forEach((side, zone) -> notes.add(
                Note.Code.TIME_ZONE.note((side == Side.TWO ? "side 2 read timestamps" : "side 1 sent timestamps")
                        + " in time zone " + zone.name() + " (" + zone.source() + ")")));
        return notes;
    }

    /** What the user's options leave out of one table. A filter may hold values, which {@code --keys-only} keeps back. */
    static List<Note> onScope(TableSettings settings, boolean keysOnly, List<Column> leftOut) {
        String filter = settings.filter();
        List<Note> notes = new ArrayList<>();
        if (!filter.isEmpty()) {
            notes.add(Note.Code.FILTER.note(
                    "only the rows that --filter selects are compared" + (keysOnly ? "" : ": " + filter)));
        }
        if (!leftOut.isEmpty()) {
            notes.add(Note.Code.EXCLUDED_COLUMNS.note("these columns are not compared: "
                    + leftOut.stream().map(Column::sql).collect(Collectors.joining(", "))));
        }
        if (settings.ignoresExtra()) {
            notes.add(Note.Code.EXTRA_IGNORED.note("rows that only side 2 has are ignored"));
        }
        return notes;
    }

    private static void contrast(List<Note> notes, Note.Code code, String what, Pair<String> values) {
        if (!values.same()) {
            notes.add(code.note(what + " is " + values.side1() + " on side 1 and " + values.side2() + " on side 2"));
        }
    }
}
