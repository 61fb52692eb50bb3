package io.pgcmp.internal.plan.types;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import org.jspecify.annotations.Nullable;

/** Has both sides print JSON as the same jsonb, whatever their encodings. */
record JsonbConversion(Pair<ServerFacts> servers) {
    /**
     * Splits JSON into: a surrogate pair (groups 1 and 2), another escape above ASCII (3), an escaped backslash, the
     * start of any other escape (4), and text without escapes (5).
     */
    private static final String TOKEN = "\\\\u(d[89ab]..)\\\\u(d[c-f]..)|\\\\u(?!00[0-7]|d[89a-f])(....)"
            + "|\\\\\\\\|\\\\u005c|(\\\\.)|([^\\\\]+)";

    private static final String CODE_POINT = """
            coalesce(('x' || part[3])::bit(16)::int8, \
            65536 + (('x' || part[1])::bit(16)::int8 & 1023) * 1024 + (('x' || part[2])::bit(16)::int8 & 1023))""";

    /** Six bits to a byte, under the marks C080, E08080 or F0808080. Only a UTF8 database has a function for this. */
    private static final String UTF8_BYTES = """
            decode(to_hex(code % 64 + code / 64 % 64 * 256 + code / 4096 % 64 * 65536 + code / 262144 * 16777216 \
            + CASE WHEN code < 2048 THEN 49280 WHEN code < 65536 THEN 14712960 ELSE 4034953344 END), 'hex')""";

    /** For jsonb on side 2, and on side 1 either jsonb or json. Null where the values' own texts serve. */
    @Nullable
    Pair<String> common(Pair<String> texts, boolean fromJsonb) {
        Pair<String> encodings = servers.map(ServerFacts::encoding);
        if (encodings.same() && (fromJsonb || encodings.side1().equals("UTF8"))) {
            return fromJsonb ? null : new Pair<>(parsed(texts.side1()), texts.side2());
        }
        return Pair.of(side -> side == Side.TWO || fromJsonb
                ? inAscii(texts.get(side)) + "::jsonb::text"
                : "(SELECT " + parsed("ascii") + " FROM (SELECT " + inAscii(texts.side1())
                        + " AS ascii OFFSET 0) respelt)");
    }

    /**
     * JSON whose strings hold {@code \ooo} for each byte above ASCII, and two backslashes for one. jsonb refuses an
     * escape that its database cannot encode, and orders keys by their encoded bytes; this form is the same anywhere.
     */
    private String inAscii(String json) {
        boolean bytes = ColumnExpressions.comparesBytes(servers);
        return """
                (CASE WHEN %1$s COLLATE "C" !~ %2$s THEN %1$s ELSE (\
                SELECT string_agg(coalesce(part[4], replace(encode(coalesce(\
                convert(%3$s, 'UTF8', %4$s), convert_to(part[5], %5$s), decode('5c', 'hex')), 'escape'), %6$s, %7$s)), '' ORDER BY place) \
                FROM regexp_matches(%1$s COLLATE "C", %8$s, 'gi') WITH ORDINALITY tokens(part, place), \
                LATERAL (SELECT %9$s AS code) point) END)""".formatted(
                        json,
                        Sql.literal("[^\\t-~]|\\\\"),
                        UTF8_BYTES,
                        Sql.literal(bytes ? servers.side2().encoding() : "UTF8"),
                        Sql.literal(bytes ? "SQL_ASCII" : "UTF8"),
                        Sql.literal("\\"),
                        Sql.literal("\\\\"),
                        Sql.literal(TOKEN),
                        CODE_POINT);
    }

    /** JSON that jsonb would refuse stays as it is, and so differs from anything that side 2 can hold. */
    private String parsed(String text) {
        String valid = servers.side1().majorVersion() >= 16
                ? "pg_input_is_valid(" + text + ", 'jsonb')"
                : "NOT " + refused(text + " COLLATE \"C\"");
        return "CASE WHEN " + valid + " THEN " + text + "::jsonb::text ELSE " + text + " END";
    }

    /** Finds the escapes and numbers that jsonb cannot hold. Cheap tests guard the costly ones. */
    private static String refused(String json) {
        return """
                (strpos(%1$s, %2$s) > 0 AND regexp_replace(%1$s, %3$s, '', 'g') ~ %4$s \
                OR (%1$s ~ '[0-9][eE][-+]?[0-9]{5}' OR octet_length(%1$s) > 16383) \
                AND regexp_replace(%1$s, %5$s, '', 'g') ~ '[0-9][eE]([+]?0*[1-9][0-9]{5}|-0*([1-9][0-9]{5}|1[6-9][0-9]{3}|[2-9][0-9]{4}))' \
                OR octet_length(%1$s) > 16383 \
                AND strpos(translate(regexp_replace(%1$s, %5$s, '', 'g'), '123456789', '000000000'), repeat('0', 16384)) > 0)""".formatted(
                        json,
                        Sql.literal("\\u"),
                        Sql.literal("\\\\[^u]|\\\\u[dD][89abAB]..\\\\u[dD][c-fC-F].."),
                        Sql.literal("\\\\u(0000|[dD][89a-fA-F])"),
                        Sql.literal("\"([^\"\\\\]|\\\\.)*\""));
    }
}
