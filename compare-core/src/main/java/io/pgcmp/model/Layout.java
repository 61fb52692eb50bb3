package io.pgcmp.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the values of a table's differences stand for.
 *
 * @param key the key's columns; empty for a table without a key
 * @param numericKey those of the key's columns that sort as numbers
 * @param integerKey whether the key is one integer column
 * @param columns the compared columns outside the key
 * @param table2 the table on side 2 that they come from, if its name is not that of side 1's
 * @param columns2 side 2's names for those of the key's and the other columns that have another there
 * @param keyTypes the types that decide how a difference's key is spelt; empty if they are not known
 */
public record Layout(
        List<String> key,
        List<String> numericKey,
        boolean integerKey,
        List<String> columns,
        @Nullable String table2,
        Map<String, String> columns2,
        List<String> keyTypes) {
    /** For a table whose rows were not compared. */
    public static final Layout NONE = new Layout(List.of(), List.of(), false, List.of(), null);

    public Layout(
            List<String> key,
            List<String> numericKey,
            boolean integerKey,
            List<String> columns,
            @Nullable String table2) {
        this(key, numericKey, integerKey, columns, table2, Map.of(), List.of());
    }

    public boolean keyless() {
        return key.isEmpty();
    }

    /** Whether the keys of an earlier layout's differences mean the same rows in this one. */
    public boolean hasKeysOf(Layout earlier) {
        return key.equals(earlier.key)
                && (!keyless() || columns.equals(earlier.columns))
                && (earlier.keyTypes.isEmpty() || keyTypes.equals(earlier.keyTypes));
    }
}
