package io.pgcmp.internal.replication;

import io.pgcmp.model.Side;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why it cannot be told which of side 1's changes are still on their way to a table. {@link DoubtFinder} has the cases.
 *
 * @param cause as a phrase
 * @param twoWay whether a subscription of side 1 may bring it side 2's writes
 * @param unexplained null unless the doubt is only about slots that no subscription explains
 */
public record SourceDoubt(
        String cause, boolean twoWay, @Nullable UnexplainedSlots unexplained) {

    /** There are none to name on a standby, which does not show its primary's. */
    record UnexplainedSlots(Side side, List<String> slots) {}

    SourceDoubt(String cause) {
        this(cause, false, null);
    }
}
