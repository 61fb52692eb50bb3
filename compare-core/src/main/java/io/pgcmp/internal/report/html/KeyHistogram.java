package io.pgcmp.internal.report.html;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.pgcmp.internal.text.TextTuple;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts the values of one key column in groups of neighbours, so that no value is lost as it is from a sample.
 * Whenever there are too many groups, the values lose one more of their last digits or characters.
 */
final class KeyHistogram {
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record GroupFields(String lowest, String highest, long count) {}

    private record KeyValue(String text, @Nullable BigDecimal number) implements Comparable<KeyValue> {
        @Override
        public int compareTo(KeyValue other) {
            return number != null && other.number != null ? number.compareTo(other.number) : text.compareTo(other.text);
        }

        KeyValue cut(int precision) {
            return number == null
                    ? new KeyValue(text.substring(0, Math.min(precision, text.length())), null)
                    : number.scale() <= precision
                            ? this
                            : new KeyValue("", number.setScale(precision, RoundingMode.FLOOR));
        }
    }

    private record Neighbours(KeyValue lowest, KeyValue highest, long count) {
        Neighbours plus(Neighbours other) {
            return new Neighbours(
                    lowest.compareTo(other.lowest) <= 0 ? lowest : other.lowest,
                    highest.compareTo(other.highest) >= 0 ? highest : other.highest,
                    count + other.count);
        }
    }

    private final boolean numeric;
    private final int maxGroups;
    private final TreeMap<KeyValue, Neighbours> groups = new TreeMap<>();

    /** The decimals of a number, or the characters of a text, that make its group. */
    private int precision;

    KeyHistogram(boolean numeric, int maxGroups) {
        this.numeric = numeric;
        this.maxGroups = maxGroups;
        precision = numeric ? 20 : ValueExcerpt.MAX_LENGTH;
    }

    /** NULL, NaN and infinity have no place in a range, and are left out. */
    void add(TextTuple key, int column) {
        if (key.length(column) == TextTuple.NULL) {
            return;
        }
        String text = start(key, column);
        KeyValue value;
        try {
            value = new KeyValue(text, numeric ? new BigDecimal(text) : null);
        } catch (NumberFormatException notFinite) {
            return;
        }
        add(new Neighbours(value, value, 1));
        while (groups.size() > maxGroups && (numeric || precision > 1)) {
            precision--;
            List<Neighbours> finer = new ArrayList<>(groups.values());
            groups.clear();
            finer.forEach(this::add);
        }
    }

    /** As much of a value as the chart goes by. */
    static String start(TextTuple key, int column) {
        return key.piece(column, 0, ValueExcerpt.MAX_LENGTH);
    }

    private void add(Neighbours group) {
        groups.merge(group.lowest.cut(precision), group, Neighbours::plus);
    }

    List<GroupFields> fields() {
        return groups.values().stream()
                .map(group -> new GroupFields(group.lowest.text, group.highest.text, group.count))
                .toList();
    }
}
