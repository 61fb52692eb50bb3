package io.pgcmp.plan;

import io.pgcmp.catalog.Column;
import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Table;
import io.pgcmp.catalog.Type;
import io.pgcmp.model.Pair;
import io.pgcmp.replication.TableReplication;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Applies a publication's row filter, which is written for side 1's columns, to side 2's. */
record RowFilter(Pair<ServerFacts> servers, Conversions conversions) {
    /** Empty if there is no filter, or if one of its columns does not arrive on side 2. */
    String onSide2(TableReplication replication, Pair<Table> tables, Consumer<String> notes) {
        String filter = replication.rowFilter();
        List<String> casts = new ArrayList<>();
        for (Column column : tables.side1().columns()) {
            if (filter.isEmpty() || !mentions(filter, column)) {
                continue;
            }
            Type from = column.type();
            Type to = tables.side2().column(column.name()).map(Column::type).orElse(null);
            if (to == null || !replication.sends(column, servers.side1().majorVersion())) {
                notes.accept("side 2 does not receive column " + column.sql()
                        + " of the row filter, so all its rows are compared");
                return "";
            }
            if (!from.sameAs(to) && !(from.isInteger() && to.isInteger())) {
                casts.add(asPublished(new Pair<>(from, to), column.sql()) + " AS " + column.sql());
            }
        }
        return casts.isEmpty()
                ? filter
                : "(SELECT " + filter + " FROM (SELECT " + String.join(", ", casts) + ") as_published)";
    }

    private static boolean mentions(String filter, Column column) {
        String mention = Pattern.quote(column.sql()) + "|(?<![\\w\":])" + Pattern.quote(column.name()) + "(?![\\w\"(])";
        return Pattern.compile(mention)
                .matcher(filter.replaceAll("(\"[^\"]*\")|'[^']*'", "$1"))
                .find();
    }

    /** Side 2's value in side 1's type, or NULL for one that cannot have come from side 1. */
    private String asPublished(Pair<Type> types, String value) {
        Type from = types.side1();
        // A cast to text drops the padding of char(n), which a uuid, for one, may not have.
        String text = types.side2().is("bpchar") ? value + "::text" : Conversions.text(types.side2(), value);
        if (types.side2().is("timestamptz") && from.is("timestamp", "date")) {
            return "CASE WHEN %1$s %2$s OR NOT isfinite(%1$s) THEN (%1$s AT TIME ZONE %3$s)::%4$s END"
                    .formatted(value, Conversions.INNER_TIMES, conversions.zoneOfSide2(), from.sql());
        }
        if (from.isNumber()) {
            Pair<String> common = conversions.common(types, value);
            return Casts.number(common == null ? text : common.side2(), from);
        }
        return Casts.other(text, from, servers.side2().majorVersion());
    }
}
