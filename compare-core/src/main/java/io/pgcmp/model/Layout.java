package io.pgcmp.model;

import java.util.List;

/**
 * What the values of a table's differences stand for.
 *
 * @param key the key's columns; empty for a table without a key
 * @param numericKey those of the key's columns that sort as numbers
 * @param integerKey whether the key is one integer column
 * @param columns the compared columns outside the key
 */
public record Layout(List<String> key, List<String> numericKey, boolean integerKey, List<String> columns) {
    /** For a table whose rows were not compared. */
    public static final Layout NONE = new Layout(List.of(), List.of(), false, List.of());

    public boolean keyless() {
        return key.isEmpty();
    }
}
