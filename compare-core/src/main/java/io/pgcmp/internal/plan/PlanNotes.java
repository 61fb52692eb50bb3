package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.plan.types.ColumnExpressions;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Words the ways in which the two sides differ that change no verdict. */
public final class PlanNotes {
    private PlanNotes() {}

    public static List<String> onServers(Pair<ServerFacts> servers) {
        List<String> notes = new ArrayList<>();
        contrast(notes, "the PostgreSQL version", servers.map(ServerFacts::version));
        contrast(notes, "the encoding", servers.map(ServerFacts::encoding));
        if (ColumnExpressions.comparesBytes(servers)) {
            notes.add("because of SQL_ASCII, text is compared as bytes and shown with \\ooo for those above 127");
        }
        return notes;
    }

    static List<String> onTable(
            Pair<Table> tables, List<String> key, Collection<ColumnPlan> compared, Map<Side, TransferZone> zones) {
        List<String> notes = new ArrayList<>();
        if (key.isEmpty()) {
            notes.add("there is no usable key, so whole rows are counted and none is reported as changed");
        } else if (tables.side1().isUnique(key) && !tables.side2().isUnique(key)) {
            notes.add("the key is not declared unique and NOT NULL on side 2");
        }
        for (Column column : tables.side2().columns()) {
            if (tables.side1().column(column.name()).isEmpty()) {
                notes.add("column " + column.sql() + " exists only on side 2");
            }
        }
        for (ColumnPlan column : compared) {
            Pair<Column> pair = column.columns();
            contrast(notes, "the type of column " + pair.side1().sql(), pair.map(Column::declared));
            if (key.contains(column.name()) && pair.both(each -> each.collation() != null)) {
                contrast(
                        notes,
                        "the collation of key column " + pair.side1().sql(),
                        pair.map(each -> String.valueOf(each.collation())));
                for (Side side : Side.values()) {
                    if (requireNonNull(pair.get(side).collation()).stale()) {
                        notes.add("the collation of key column " + pair.side1().sql() + " has changed version on "
                                + side + " since its indexes were built");
                    }
                }
            }
        }
        zones.forEach((side, zone) -> notes.add((side == Side.TWO ? "side 2 read timestamps" : "side 1 sent timestamps")
                + " in time zone " + zone.name() + " (" + zone.source() + ")"));
        return notes;
    }

    private static void contrast(List<String> notes, String what, Pair<String> values) {
        if (!values.same()) {
            notes.add(what + " is " + values.side1() + " on side 1 and " + values.side2() + " on side 2");
        }
    }
}
