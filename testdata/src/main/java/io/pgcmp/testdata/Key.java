package io.pgcmp.testdata;

/** The primary key of a {@link DataSet}, as SQL over the row's number {@code n}. */
public enum Key {
    BIGINT("id", "n AS id"),
    UUID("id", "md5('id' || n)::uuid AS id"),
    TEXT("id", "'key-' || left(md5('id' || n), 8) || '-' || n AS id"),
    COMPOSITE("tenant, id", "(n % 100)::integer AS tenant, n / 100 AS id");

    final String names;
    final String columns;

    Key(String names, String columns) {
        this.names = names;
        this.columns = columns;
    }

    /** Its columns, as a comma list. */
    public String names() {
        return names;
    }
}
