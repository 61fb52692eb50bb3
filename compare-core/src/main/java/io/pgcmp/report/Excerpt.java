package io.pgcmp.report;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A difference as the page holds it, with each long value cut down to where the two sides part. */
record Excerpt(
        Difference.Kind kind,
        boolean settled,
        List<String> columns,
        List<@Nullable Value> key,
        @Nullable List<@Nullable Value> row1,
        @Nullable List<@Nullable Value> row2) {

    /** A piece of a value, and how many characters were left out before and after it. */
    record Value(int before, String text, int after) {
        private static final int LONGEST = 160;
        private static final int CONTEXT = 40;

        /** The piece around an index. */
        static Value of(String whole, int index) {
            int start = boundary(whole, index < LONGEST - CONTEXT ? 0 : index - CONTEXT);
            int end = boundary(whole, start + LONGEST);
            return new Value(
                    whole.codePointCount(0, start),
                    whole.substring(start, end),
                    whole.codePointCount(end, whole.length()));
        }

        private static int boundary(String whole, int index) {
            if (index >= whole.length()) {
                return whole.length();
            }
            return index > 0 && Character.isLowSurrogate(whole.charAt(index)) ? index - 1 : index;
        }
    }

    static Excerpt of(Layout layout, Difference difference, boolean keysOnly) {
        List<@Nullable String> row1 = keysOnly ? null : difference.row1();
        List<@Nullable String> row2 = keysOnly ? null : difference.row2();
        // Without a key, what identifies the row is its values.
        List<@Nullable String> key = layout.keyless() ? List.<@Nullable String>of() : difference.key();
        return new Excerpt(
                difference.kind(),
                difference.settled(),
                difference.columns(),
                values(key, null),
                row1 == null ? null : values(row1, row2),
                row2 == null ? null : values(row2, row1));
    }

    private static List<@Nullable Value> values(List<@Nullable String> row, @Nullable List<@Nullable String> other) {
        List<@Nullable Value> values = new ArrayList<>();
        for (int i = 0; i < row.size(); i++) {
            String value = row.get(i);
            values.add(value == null ? null : Value.of(value, parting(value, other == null ? null : other.get(i))));
        }
        return values;
    }

    /** The first index at which two values differ, or 0. */
    private static int parting(String value, @Nullable String other) {
        if (other == null || value.equals(other)) {
            return 0;
        }
        int index = 0;
        while (index < value.length() && index < other.length() && value.charAt(index) == other.charAt(index)) {
            index++;
        }
        return index;
    }

    void write(JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("kind", kind.toString());
        json.writeBooleanField("settled", settled);
        Json.texts(json, "columns", columns);
        write(json, "key", key);
        write(json, "row1", row1);
        write(json, "row2", row2);
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, String field, @Nullable List<@Nullable Value> values)
            throws IOException {
        if (values == null) {
            return;
        }
        json.writeArrayFieldStart(field);
        for (Value value : values) {
            if (value == null || value.before + value.after == 0) {
                json.writeString(value == null ? null : value.text);
            } else {
                json.writeStartObject();
                json.writeNumberField("before", value.before);
                json.writeStringField("text", value.text);
                json.writeNumberField("after", value.after);
                json.writeEndObject();
            }
        }
        json.writeEndArray();
    }
}
