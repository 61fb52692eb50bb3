package io.pgcmp.internal.report.html;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.KeyBounds;
import io.pgcmp.model.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a table's differing keys lie, by the first key column in which they are not all the same. */
final class KeySpread {
    /**
     * The chart's data.
     *
     * @param shared the values that all the keys have in the columns before the one that is charted
     * @param bounds the lowest and highest value of that column in the table; empty if they are not known
     */
    record SpreadFields(
            List<@Nullable ValueExcerpt> shared, List<KeyHistogram.GroupFields> groups, List<String> bounds) {}

    private final List<KeyHistogram> columns = new ArrayList<>();
    private @Nullable TextTuple first;

    /** How many leading columns have had one value so far. */
    private int constant;

    KeySpread(Layout layout, int maxGroups) {
        for (String name : layout.key()) {
            columns.add(new KeyHistogram(layout.numericKey().contains(name), maxGroups));
        }
        constant = columns.size();
    }

    void add(TextTuple key) {
        first = first == null ? key : first;
        for (int i = 0; i <= constant && i < columns.size(); i++) {
            columns.get(i).add(key, i);
            if (i < constant && !key.agrees(first, i)) {
                constant = i;
            }
        }
    }

    /** Null unless there are two different keys. */
    @Nullable
    SpreadFields fields(List<KeyBounds> bounds) {
        if (first == null || constant == columns.size()) {
            return null;
        }
        List<@Nullable ValueExcerpt> shared = new ArrayList<>();
        for (int i = 0; i < constant; i++) {
            shared.add(ValueExcerpt.of(first, i));
        }
        List<String> ends = bounds.stream()
                .skip(constant)
                .limit(1)
                .flatMap(column -> Stream.of(column.lowest(), column.highest()))
                .map(end -> KeyHistogram.start(TextTuple.of(List.of(end)), 0))
                .toList();
        return new SpreadFields(shared, columns.get(constant).fields(), ends);
    }
}
