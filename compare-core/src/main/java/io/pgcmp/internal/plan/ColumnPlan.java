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
    /** Types whose order is the same on any server, text's collation aside. */
    private static final String[] ORDERED = {
        "text",
        "varchar",
        "bpchar",
        "numeric",
        "uuid",
        "date",
        "time",
        "timestamp",
        "timestamptz",
        "bool",
        "bytea",
        "float4",
        "float8",
        "inet",
        "macaddr",
        "oid"
    };

    public String name() {
        return columns.side1().name();
    }

    public DataType type(Side side) {
        return columns.get(side).type();
    }

    /** Whether its rows carry the value as shown in a field of its own, after those that are compared. */
    public boolean converted() {
        return forms.either(ColumnExpression::converted);
    }

    /** Whether both sides are certain to put its values in the same order. */
    boolean ordersAlike(Pair<ServerFacts> servers) {
        Pair<DataType> types = columns.map(Column::type);
        Collation side1 = columns.side1().collation();
        Collation side2 = columns.side2().collation();
        if (side1 == null || side2 == null) {
            return types.both(DataType::isInteger)
                    || (types.side1().is(ORDERED) && types.side1().sameAs(types.side2()) && !converted());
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
