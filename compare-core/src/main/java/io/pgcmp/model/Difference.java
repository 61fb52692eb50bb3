package io.pgcmp.model;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One row that differs. Values are PostgreSQL's text, or null for NULL.
 *
 * @param key what identifies the row on both sides: the values of {@link Layout#key}, or of the whole row for a table
 *     without a key, in the common form where the two sides' types differ
 * @param row1 the values of {@link Layout#columns} on side 1; null where the row is absent. Empty if it was read from
 *     a file without values
 * @param row2 the same for side 2
 * @param columns the names of the columns that differ; empty unless the row is changed
 * @param settled false if replication may still have been carrying the row when time ran out
 * @param evidence null if the row is unsettled, or its cause was not looked for
 */
public record Difference(
        List<@Nullable String> key,
        @Nullable List<@Nullable String> row1,
        @Nullable List<@Nullable String> row2,
        List<String> columns,
        boolean settled,
        @Nullable Evidence evidence) {

    public Difference(
            List<@Nullable String> key,
            @Nullable List<@Nullable String> row1,
            @Nullable List<@Nullable String> row2,
            List<String> columns,
            boolean settled) {
        this(key, row1, row2, columns, settled, null);
    }

    /** Changed, on side 1 only, or on side 2 only. */
    public enum Kind {
        CHANGED,
        MISSING,
        EXTRA;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Kind kind() {
        return row1 == null ? Kind.EXTRA : row2 == null ? Kind.MISSING : Kind.CHANGED;
    }

    /** Why the row differs; null unless the servers show it. */
    public @Nullable Cause cause() {
        return evidence == null ? null : evidence.cause();
    }

    /** What wrote this side's row; null if it has none, or that is not known. */
    public @Nullable Transaction transaction(Side side) {
        return evidence == null ? null : evidence.transaction(side);
    }

    public Difference with(Evidence found) {
        return new Difference(key, row1, row2, columns, settled, found);
    }

    public Difference unsettled() {
        return new Difference(key, row1, row2, columns, false);
    }
}
