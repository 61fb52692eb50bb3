package io.pgcmp.internal.plan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * The keys above {@code after}, up to and including {@code upTo}. A bound holds the values of the key's leading
 * columns; an empty one is open. Only the servers compare keys with bounds.
 */
public record KeyRange(List<String> after, List<String> upTo) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());

    /** The ranges before, between and after some bounds in rising order. */
    public static List<KeyRange> around(List<List<String>> bounds) {
        return IntStream.rangeClosed(0, bounds.size())
                .mapToObj(i -> new KeyRange(
                        i == 0 ? List.of() : bounds.get(i - 1), i == bounds.size() ? List.of() : bounds.get(i)))
                .toList();
    }

    public String condition(TablePlan plan, Side side) {
        return Sql.and(compare(plan, side, ">", after), compare(plan, side, "<=", upTo));
    }

    /** The key's leading columns, qualified so that ORDER BY cannot take them for output columns. */
    public static String columns(TablePlan plan, int count) {
        return plan.key().stream()
                .limit(count)
                .map(column -> plan.alias() + "." + Sql.name(column.name()))
                .collect(joining(", "));
    }

    private static String compare(TablePlan plan, Side side, String operator, List<String> bound) {
        StringJoiner values = new StringJoiner(", ");
        for (int i = 0; i < bound.size(); i++) {
            DataType type = plan.key().get(i).type(side);
            values.add(Sql.literal(bound.get(i)) + "::" + (type.isInteger() ? "int8" : type.sql()));
        }
        return bound.isEmpty() ? "" : "(" + columns(plan, bound.size()) + ") " + operator + " (" + values + ")";
    }
}
