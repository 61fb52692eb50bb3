package io.pgcmp.testdata;

/** The columns of a {@link DataSet} beside its key, as SQL over the row's number {@code n}. */
public enum Shape {
    /** About 70 bytes a row. */
    NARROW("""
            (n * 7919 % 1000003)::integer AS wallet,
            (n * 104729 % 16000057 / 100.0)::numeric(12, 2) AS total,
            timestamptz '2023-06-01 00:00Z' + n * 15485863 % 2000000011 * interval '15013 microseconds' AS booked,
            (ARRAY['open', 'sent', 'settled', 'disputed'])[n % 4 + 1] AS state,
            n % 7 < 2 AS flagged
            """, "total = total + 0.01"),

    /** About 480 bytes a row, of many types. */
    TYPICAL("""
            md5('buyer' || n)::uuid AS buyer,
            (n % 97)::integer AS units,
            (n * 104729 % 16000057 / 100.0)::numeric(12, 2) AS total,
            sqrt(n + 0.5::float8) * 1000 AS score,
            timestamptz '2023-06-01 00:00Z' + n * 15485863 % 2000000011 * interval '15013 microseconds' AS booked,
            timestamptz '2024-06-01 00:00Z' + nullif(least(n % 5, 1), 0) * n * interval '3 seconds' AS edited,
            date '2024-06-01' + (n % 730)::integer AS deadline,
            'Contact ' || md5('contact' || n) AS contact,
            ('b' || n || '@example.org')::varchar(80) AS mailbox,
            rpad('', 165, md5('remark' || n) || '. ') AS remark,
            ARRAY['a' || n % 9, 'z' || n % 8] AS labels,
            jsonb_build_object('depot', 'd' || n % 23, 'bay', n % 60, 'code', md5('code' || n), 'rush', n % 4 = 0) AS extras,
            n % 7 < 2 AS flagged
            """, "total = total + 0.01"),

    /** About 3.3 kB a row, nearly all of it a text that does not compress and so lies in TOAST. */
    WIDE("""
            timestamptz '2023-06-01 00:00Z' + n * interval '7 seconds' AS booked,
            'Article ' || md5('heading' || n) AS heading,
            (SELECT encode(string_agg(sha512(int8send(n) || int4send(part)), '' ORDER BY part), 'base64')
             FROM generate_series(1, 37) part) AS content
            """, "content = overlay(content PLACING '!' FROM 3000)"),

    /** About 300 bytes a row, mostly of types that the other shapes lack. */
    MIXED("""
            (n % 30011)::smallint AS shelf,
            n * 2654435761 AS serial,
            (n % 100003 / 7.0)::real AS weight,
            (n * 104729 % 16000057 / 100.0)::numeric AS total,
            timestamp '2023-06-01' + n * interval '7013 milliseconds' AS seen,
            time '00:00' + n * interval '1 second' AS alarm,
            n % 5000 * interval '1 minute' AS span,
            inet '10.0.0.0' + n % 16000000 AS address,
            left(md5('code' || n), 6)::char(8) AS code,
            sha256(int8send(n)) AS token,
            ARRAY[n % 11, n % 13, n % 17]::integer[] AS sizes,
            int8range(n, n + 100) AS valid,
            json_build_object('depot', 'd' || n % 23, 'bay', n % 60) AS extras
            """, "total = total + 0.01");

    final String columns;

    /** An UPDATE's assignment that makes a small change to any row. */
    final String change;

    Shape(String columns, String change) {
        this.columns = columns;
        this.change = change;
    }
}
