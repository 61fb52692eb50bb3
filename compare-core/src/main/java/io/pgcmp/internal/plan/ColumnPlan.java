package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.Collation;
import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.plan.types.ColumnExpression;
import io.pgcmp.internal.plan.types.ColumnExpressions;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import org.jspecify.annotations.Nullable;

/**
 * A column that is compared: its definition and its form on each side.
 *
 * @param rescaled SQL for the text that side 2 is to be given, where side 1's own would mean something else there
 */
public record ColumnPlan(
        Pair<Column> columns,
        Pair<ColumnExpression> forms,
        @Nullable String rescaled) {

    public String name() {
        return columns.side1().name();
    }

    public Pair<DataType> types() {
        return columns.map(Column::type);
    }

    public DataType type(Side side) {
        return columns.get(side).type();
    }

    /** Whether its rows carry the value as shown in a field of its own, after those that are compared. */
    public boolean converted() {
        return forms.either(ColumnExpression::converted);
    }

    /** Whether its order is the same on any server, text's collation aside. */
    private static boolean hasFixedOrder(DataType type) {
        return type.isNumber()
                || type.is("text", "varchar", "bpchar", "uuid", "bool", "bytea", "inet", "macaddr")
                || type.is("date", "time", "timestamp", "timestamptz");
    }

    /** Whether both sides are certain to put its values in the same order. */
    boolean ordersAlike(Pair<ServerFacts> servers) {
        Pair<DataType> types = types();
        Collation side1 = columns.side1().collation();
        Collation side2 = columns.side2().collation();
        if (side1 == null || side2 == null) {
            return types.both(DataType::isInteger)
                    || (hasFixedOrder(types.side1()) && types.side1().sameAs(types.side2()) && !converted());
        }
        return types.both(type -> type.is("text", "varchar")
                        || (type.is("bpchar") && types.side1().sameAs(types.side2())))
                && !converted()
                && servers.map(ServerFacts::encoding).same()
                && !ColumnExpressions.comparesBytes(servers)
                && side1.ordersLike(side2)
                && side2.ordersLike(side1);
    }
}
