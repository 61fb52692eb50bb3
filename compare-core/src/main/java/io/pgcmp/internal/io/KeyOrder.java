package io.pgcmp.internal.io;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import java.math.BigDecimal;
import java.util.zip.CRC32;

/**
 * A difference's place in a report: numbers by value, other keys by their text, NULL last. It depends on no
 * collation, so every run orders the same differences alike. Long keys are cut short to bound the memory.
 */
final class KeyOrder implements Comparable<KeyOrder> {
    private static final int MAX_CHARACTERS = 400;

    /** The key's values in a row, each made to sort as text and ended by a character that no value holds. */
    private final String key;

    /** Orders the rows that share a key. */
    private final int contents;

    KeyOrder(Layout layout, Difference difference) {
        StringBuilder text = new StringBuilder();
        TextTuple values = TextTuple.of(difference.key());
        for (int i = 0; i < values.size() && text.length() < MAX_CHARACTERS; i++) {
            String value = values.piece(i, 0, TextTuple.MAX_PIECE_BYTES);
            if (values.length(i) == TextTuple.NULL) {
                text.append('\uffff');
            } else if (!layout.keyless()
                    && layout.numericKey().contains(layout.key().get(i))) {
                text.append(sortable(value));
            } else {
                text.append(value, 0, Math.min(value.length(), MAX_CHARACTERS));
            }
            text.append('\0');
        }
        key = text.toString();
        CRC32 sum = new CRC32();
        TextTuple.sum(difference.key(), sum);
        TextTuple.sum(difference.row1(), sum);
        TextTuple.sum(difference.row2(), sum);
        contents = (int) sum.getValue();
    }

    /** The sign, then the exponent, then the digits; for a negative number the last two are inverted. */
    private static String sortable(String text) {
        if (!Character.isDigit(text.charAt(text.length() - 1))) {
            return (text.startsWith("-") ? "0" : "4") + text; // -Infinity; Infinity and NaN
        }
        BigDecimal number = new BigDecimal(text);
        int exponent = 5_000_000 + number.signum() * (number.precision() - number.scale());
        char[] digits = number.unscaledValue().abs().toString().toCharArray();
        for (int i = 0; number.signum() < 0 && i < digits.length; i++) {
            digits[i] = (char) ('0' + '9' - digits[i]);
        }
        return String.valueOf(2 + number.signum()) + exponent + new String(digits) + (number.signum() < 0 ? "~" : "");
    }

    @Override
    public int compareTo(KeyOrder other) {
        int byKey = key.compareTo(other.key);
        return byKey != 0 ? byKey : Integer.compare(contents, other.contents);
    }
}
