package io.pgcmp.bench;

import static java.util.stream.Collectors.joining;

import io.pgcmp.testdata.DataSet;
import io.pgcmp.testdata.Database;
import java.util.stream.LongStream;

/** The usual ways to compare a table, as the SQL that they have a server run. */
enum Baseline {
    KEY_ORDER("rows in key order"),
    /** For tables whose key is a bigint. */
    KEY_RANGES("sha256 per key range"),
    MD5_SUM("sum of md5"),
    /** Unlike the others, it can tell only whether the tables differ. */
    CHECKSUM("table checksum"),
    /** Compares nothing. Forming a row fetches its values from TOAST. */
    FETCH("fetching every value");

    private static final long RANGE_ROWS = 10_000;

    private final String title;

    Baseline(String title) {
        this.title = title;
    }

    String sql(DataSet set, Database database) {
        String key = set.key().names();
        String row = database.value("""
                SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum)
                FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0""");
        return switch (this) {
            case KEY_ORDER ->
                "SET enable_sort = off; COPY (SELECT %s, ROW(%s)::text FROM t ORDER BY %1$s) TO STDOUT;"
                        .formatted(key, row);
            case KEY_RANGES ->
                LongStream.iterate(1, from -> from <= set.rows(), from -> from + RANGE_ROWS)
                        .mapToObj(from -> """
                                SELECT sha256(convert_to(string_agg(concat_ws('|', %s), '|' ORDER BY id), 'UTF8'))
                                FROM t WHERE id >= %d AND id < %d;
                                """.formatted(row, from, from + RANGE_ROWS))
                        .collect(joining());
            case MD5_SUM ->
                "SELECT count(*), sum(('x' || left(md5(concat_ws('|', %s)), 15))::bit(60)::bigint) FROM t;"
                        .formatted(row);
            case FETCH -> "SELECT sum(pg_column_size(ROW(%s))) FROM t;".formatted(row);
            case CHECKSUM -> "SELECT count(*), sum(hashtext(ROW(%s)::text)::bigint) FROM t;".formatted(row);
        };
    }

    @Override
    public String toString() {
        return title;
    }
}
