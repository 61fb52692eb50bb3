package io.pgcmp.internal.plan.types;

/**
 * How one side presents a column, so that equal values look and hash alike on both.
 *
 * @param shown SQL for the value as reports show it
 * @param compared SQL whose output text is compared
 * @param hashed SQL for the same value as {@code hashedAs}
 * @param hashedAs a built-in type without a modifier, or {@link #UTF8}
 * @param keepsValue whether the compared text, read as the column's own type, is equal to the column
 */
public record ColumnExpression(String shown, String compared, String hashed, String hashedAs, boolean keepsValue) {
    /** Text as its UTF-8 bytes, for servers of different encodings. */
    public static final String UTF8 = "utf8";

    /** A computed value, which is shown, compared and hashed as it is. */
    public static ColumnExpression of(String sql, String type) {
        return new ColumnExpression(sql, sql, sql, type, false);
    }

    public boolean converted() {
        return !shown.equals(compared);
    }
}
