package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.model.Pair;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A selected table on both sides, under each side's own names.
 *
 * @param condition what its rows must meet; may be empty
 * @param refusal why side 2's table must not be written to, if that is so
 */
record SelectedTable(
        Pair<SelectedSide> sides,
        String condition,
        @Nullable String refusal) {
    /**
     * @param members the relations that hold the rows to compare: the table itself, its partitions or its children
     * @param whole whether those are all that a query on the table reads
     * @param excluded the partitions below it whose bounds are to be left out on both sides
     */
    record SelectedSide(Relation relation, List<Relation> members, boolean whole, List<Relation> excluded) {
        /** The relation to read, without its inheritance children if none of those is wanted. */
        Relation toRead() {
            return isAlone() ? relation.alone() : relation;
        }

        boolean isAlone() {
            return members.size() == 1 && members.get(0).oid() == relation.oid();
        }
    }

    Pair<Relation> relations() {
        return sides.map(SelectedSide::relation);
    }
}
