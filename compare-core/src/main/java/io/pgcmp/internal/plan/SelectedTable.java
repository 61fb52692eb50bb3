package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A selected table on both sides.
 *
 * @param members the relations that hold the rows to compare: the table itself, its partitions or its children
 * @param whole whether those are all that a query on the table reads
 * @param excluded the partitions below it whose bounds are to be left out on both sides
 * @param condition what its rows must meet; may be empty
 * @param refusal why side 2's table must not be written to, if that is so
 */
record SelectedTable(
        Pair<Relation> relations,
        Pair<List<Relation>> members,
        Pair<Boolean> whole,
        Pair<List<Relation>> excluded,
        String condition,
        @Nullable String refusal) {

    /** The relation to read, without its inheritance children if none of those is wanted. */
    Relation toRead(Side side) {
        return isAlone(side) ? relations.get(side).alone() : relations.get(side);
    }

    boolean isAlone(Side side) {
        return members.get(side).equals(List.of(relations.get(side)));
    }
}
