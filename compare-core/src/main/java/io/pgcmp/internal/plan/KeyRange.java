package io.pgcmp.internal.plan;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys above {@code after}, up to and including {@code upTo}. A bound holds the values of the key's leading
 * columns; an empty one is open. Only the servers compare keys with bounds.
 *
 * @param partitionKey if not null, the bounds are values of this column of the key, and work as a partition's do: the
 *     lower one is in the range and the upper one is not
 */
public record KeyRange(
        List<String> after, List<String> upTo, @Nullable ColumnPlan partitionKey) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());

    public KeyRange(List<String> after, List<String> upTo) {
        this(after, upTo, null);
    }

    public KeyRange ofPartitions(ColumnPlan column) {
        return new KeyRange(after, upTo, column);
    }

    /** The ranges before, between and after some bounds in rising order. */
    public static List<KeyRange> around(List<List<String>> bounds) {
        return IntStream.rangeClosed(0, bounds.size())
                .mapToObj(i -> new KeyRange(
                        i == 0 ? List.of() : bounds.get(i - 1), i == bounds.size() ? List.of() : bounds.get(i)))
                .toList();
    }

    public String condition(TablePlan plan, Side side) {
        if (partitionKey == null) {
            return Sql.and(compare(plan, plan.key(), side, ">", after), compare(plan, plan.key(), side, "<=", upTo));
        }
        List<ColumnPlan> column = List.of(partitionKey);
        String within = Sql.and(compare(plan, column, side, ">=", after), compare(plan, column, side, "<", upTo));
        return upTo.isEmpty() ? "(" + within + " OR " + columns(plan, column) + " IS NULL)" : within;
    }

    /**
     * The same for one of many short scans of the key's index. Such a scan ends at a bound of several columns only once the
     * first column is past it, as at the end of a tenant's rows. So the leading values that both bounds share are set apart.
     */
    public String indexCondition(TablePlan plan, Side side) {
        int shared = 0;
        while (shared + 1 < Math.min(after.size(), upTo.size())
                && after.get(shared).equals(upTo.get(shared))) {
            shared++;
        }
        if (shared == 0) {
            return condition(plan, side);
        }
        List<ColumnPlan> rest = plan.key().subList(shared, plan.key().size());
        return Sql.and(
                compare(plan, plan.key(), side, "=", after.subList(0, shared)),
                compare(plan, rest, side, ">", after.subList(shared, after.size())),
                compare(plan, rest, side, "<=", upTo.subList(shared, upTo.size())));
    }

    /** The key's leading columns, qualified so that ORDER BY cannot take them for output columns. */
    public static String columns(TablePlan plan, int count) {
        return columns(plan, plan.key().subList(0, count));
    }

    static String columns(TablePlan plan, List<ColumnPlan> columns) {
        return columns.stream()
                .map(column -> plan.alias() + "." + Sql.name(column.name()))
                .collect(joining(", "));
    }

    private static String compare(
            TablePlan plan, List<ColumnPlan> columns, Side side, String operator, List<String> bound) {
        StringJoiner values = new StringJoiner(", ");
        for (int i = 0; i < bound.size(); i++) {
            DataType type = columns.get(i).type(side);
            values.add(Sql.literal(bound.get(i)) + "::" + (type.isInteger() ? "int8" : type.sql()));
        }
        return bound.isEmpty()
                ? ""
                : "(" + columns(plan, columns.subList(0, bound.size())) + ") " + operator + " (" + values + ")";
    }
}
