package io.pgcmp.plan;

import io.pgcmp.catalog.Column;
import io.pgcmp.catalog.Type;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import org.jspecify.annotations.Nullable;

/**
 * A column that is compared: its definition and its form on each side.
 *
 * @param rescaled SQL for the text that side 2 is to be given, where side 1's own would mean something else there
 */
public record ColumnPlan(
        Pair<Column> columns, Pair<Form> forms, @Nullable String rescaled) {
    public String name() {
        return columns.side1().name();
    }

    public Type type(Side side) {
        return columns.get(side).type();
    }

    /** Whether its rows carry the value as shown in a field of its own, after those that are compared. */
    public boolean converted() {
        return forms.either(Form::converted);
    }
}
