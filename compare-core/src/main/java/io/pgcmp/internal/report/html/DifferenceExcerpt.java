package io.pgcmp.internal.report.html;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A difference as the page holds it, with each long value cut down to where the two sides part. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DifferenceExcerpt(
        Difference.Kind kind,
        boolean settled,
        List<String> columns,
        List<@Nullable ValueExcerpt> key,
        @Nullable List<@Nullable ValueExcerpt> row1,
        @Nullable List<@Nullable ValueExcerpt> row2) {

    /** A piece of a value, and how many characters were left out before and after it. */
    public record ValueExcerpt(int before, String text, int after) {
        private static final int MAX_LENGTH = 160;
        private static final int CONTEXT = 40;

        /** Enough for the longest piece in any script. */
        private static final int WINDOW_BYTES = 4 * MAX_LENGTH + 4;

        /** The piece around an offset in a value's bytes. */
        public static @Nullable ValueExcerpt of(TextTuple row, int field, int offset) {
            if (row.length(field) == TextTuple.NULL) {
                return null;
            }
            int from = offset - WINDOW_BYTES;
            int to = offset + WINDOW_BYTES;
            String window = row.piece(field, from, to);
            int index = row.piece(field, from, offset).length();
            int start = boundary(window, index < MAX_LENGTH - CONTEXT ? 0 : index - CONTEXT);
            int end = boundary(window, start + MAX_LENGTH);
            return new ValueExcerpt(
                    row.codePoints(field, 0, from) + window.codePointCount(0, start),
                    window.substring(start, end),
                    window.codePointCount(end, window.length()) + row.codePoints(field, to, row.length(field)));
        }

        /** A whole value is a bare string on the page. */
        @JsonValue
        Object json() {
            return before + after == 0 ? text : new CutValue(before, text, after);
        }

        private record CutValue(int before, String text, int after) {}

        private static int boundary(String whole, int index) {
            if (index >= whole.length()) {
                return whole.length();
            }
            return index > 0 && Character.isLowSurrogate(whole.charAt(index)) ? index - 1 : index;
        }
    }

    public static DifferenceExcerpt of(Layout layout, Difference difference, boolean keysOnly) {
        List<@Nullable String> row1 = keysOnly ? null : difference.row1();
        List<@Nullable String> row2 = keysOnly ? null : difference.row2();
        // Without a key, what identifies the row is its values.
        List<@Nullable String> key = layout.keyless() ? List.<@Nullable String>of() : difference.key();
        return new DifferenceExcerpt(
                difference.kind(),
                difference.settled(),
                difference.columns(),
                values(key, null),
                row1 == null ? null : values(row1, row2),
                row2 == null ? null : values(row2, row1));
    }

    private static List<@Nullable ValueExcerpt> values(
            List<@Nullable String> row, @Nullable List<@Nullable String> other) {
        List<@Nullable ValueExcerpt> values = new ArrayList<>();
        TextTuple texts = TextTuple.of(row);
        TextTuple others = other == null ? null : TextTuple.of(other);
        for (int i = 0; i < texts.size(); i++) {
            values.add(ValueExcerpt.of(texts, i, others == null ? 0 : Math.max(0, texts.mismatch(others, i))));
        }
        return values;
    }
}
