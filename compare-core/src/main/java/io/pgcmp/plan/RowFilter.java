package io.pgcmp.plan;

import io.pgcmp.catalog.Column;
import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Table;
import io.pgcmp.catalog.Type;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Applies a publication's row filter, which is written for side 1's columns, to side 2's. */
record RowFilter(Pair<ServerFacts> servers, Conversions conversions) {
    /** Empty if there is no filter, or if one of its columns does not arrive on side 2. */
    String onSide2(Feed feed, Pair<Table> tables, Consumer<String> notes) {
        String filter = feed.rowFilter();
        List<String> casts = new ArrayList<>();
        for (Column column : tables.side1().columns()) {
            if (filter.isEmpty() || !mentions(filter, column)) {
                continue;
            }
            Type from = column.type();
            Type to = tables.side2().column(column.name()).map(Column::type).orElse(null);
            if (to == null || !feed.sends(column, servers.side1().majorVersion())) {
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
        String text = Conversions.text(types.side2(), value);
        if (types.side2().is("timestamptz") && from.is("timestamp", "date")) {
            return "(" + value + " AT TIME ZONE " + conversions.zoneOfSide2() + ")::" + from.sql();
        }
        if (from.isNumber()) {
            Pair<String> common = conversions.common(types, value);
            return number(from, common == null ? text : common.side2());
        }
        String cast = text + "::" + from.sql();
        return servers.side2().majorVersion() < 16
                ? cast
                : "CASE WHEN pg_input_is_valid(%s, %s) THEN %s END".formatted(text, Sql.literal(from.sql()), cast);
    }

    private static String number(Type type, String text) {
        String syntax =
                "-?[0-9]{1,255}([.][0-9]{1,255})?(e[-+][0-9]{1,3})?" + (type.isInteger() ? "" : "|NaN|-?Infinity");
        String cast = type.isInteger()
                ? "CASE WHEN abs(%1$s::numeric + 0.5) < 2 ^ 63::numeric THEN trunc(%1$s::numeric)::int8 END"
                        .formatted(text)
                : text + "::" + type.sql();
        return "CASE WHEN " + text + " COLLATE \"C\" ~ '^(" + syntax + ") *$' THEN " + cast + " END";
    }
}
