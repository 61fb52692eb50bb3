package io.pgcmp.internal.report.html;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.pgcmp.internal.report.diff.ChangesFile.ChangeState;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Cause;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.Transaction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A difference as the page holds it.
 *
 * @param change whether an audit knew it before; null outside an audit and in its first run
 * @param row1 each value by the place of its column: a {@link ValueExcerpt}, the paths that differ in JSON, or null
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record DifferenceExcerpt(
        Difference.Kind kind,
        boolean settled,
        @Nullable ChangeState change,
        @Nullable Cause cause,
        @Nullable Transaction transaction1,
        @Nullable Transaction transaction2,
        List<String> columns,
        List<@Nullable ValueExcerpt> key,
        @Nullable Map<Integer, @Nullable Object> row1,
        @Nullable Map<Integer, @Nullable Object> row2) {

    /** Which values of a row are kept. */
    enum KeptValues {
        ALL,
        DIFFERING,
        NONE
    }

    static DifferenceExcerpt of(Layout layout, Difference difference, @Nullable ChangeState change, KeptValues kept) {
        // Without a key, what identifies the row is its values.
        TextTuple keyTexts = layout.keyless() ? TextTuple.NONE : TextTuple.of(difference.key());
        List<@Nullable ValueExcerpt> key = new ArrayList<>();
        for (int i = 0; i < keyTexts.size(); i++) {
            key.add(ValueExcerpt.of(keyTexts, i));
        }
        TextTuple one = texts(difference.row1(), kept);
        TextTuple two = texts(difference.row2(), kept);
        Map<Integer, @Nullable Object> row1 = new LinkedHashMap<>();
        Map<Integer, @Nullable Object> row2 = new LinkedHashMap<>();
        Set<String> differing = new HashSet<>(difference.columns());
        for (int i = 0; i < Math.max(one.size(), two.size()); i++) {
            boolean differs = differing.contains(layout.columns().get(i));
            if (differs && one.length(i) != TextTuple.NULL && two.length(i) != TextTuple.NULL) {
                Pair<?> both = contrast(one.select(new int[] {i}), two.select(new int[] {i}));
                row1.put(i, both.side1());
                row2.put(i, both.side2());
            } else if (differs || differing.isEmpty() || kept == KeptValues.ALL) {
                row1.put(i, one.isEmpty() ? null : ValueExcerpt.of(one, i));
                row2.put(i, two.isEmpty() ? null : ValueExcerpt.of(two, i));
            }
        }
        return new DifferenceExcerpt(
                difference.kind(),
                difference.settled(),
                change,
                difference.cause(),
                difference.transaction(Side.ONE),
                difference.transaction(Side.TWO),
                difference.columns(),
                key,
                one.isEmpty() ? null : row1,
                two.isEmpty() ? null : row2);
    }

    private static TextTuple texts(@Nullable List<@Nullable String> row, KeptValues kept) {
        return row == null || kept == KeptValues.NONE ? TextTuple.NONE : TextTuple.of(row);
    }

    private static Pair<?> contrast(TextTuple one, TextTuple two) {
        Optional<Pair<JsonContrast.JsonExcerpt>> paths = JsonContrast.of(one, two);
        return paths.isPresent() ? paths.get() : ValueExcerpt.contrast(one, two);
    }
}
