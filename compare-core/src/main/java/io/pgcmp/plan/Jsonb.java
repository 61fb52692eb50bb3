package io.pgcmp.plan;

import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.model.Sql;

/** Has side 1 print its JSON as jsonb would, without ever failing. */
final class Jsonb {
    private Jsonb() {}

    /** JSON that jsonb would refuse stays as it is, and so differs from anything that side 2 can hold. */
    static String text(String text, ServerFacts server1) {
        String valid = server1.majorVersion() >= 16
                ? "pg_input_is_valid(" + text + ", 'jsonb')"
                : "NOT " + refused(text + " COLLATE \"C\"", server1);
        return "CASE WHEN " + valid + " THEN " + text + "::jsonb::text ELSE " + text + " END";
    }

    /** Finds the escapes and numbers that jsonb cannot hold. Cheap tests guard the costly ones. */
    private static String refused(String json, ServerFacts server1) {
        boolean unicode = server1.encoding().equals("UTF8");
        String harmless = "\\\\[^u]" + (unicode ? "|\\\\u[dD][89abAB]..\\\\u[dD][c-fC-F].." : "");
        String bad = unicode ? "[dD][89a-fA-F]" : server1.encoding().equals("LATIN1") ? "(?!00)" : "(?!00[0-7])";
        return """
                (strpos(%1$s, %2$s) > 0 AND regexp_replace(%1$s, %3$s, '', 'g') ~ %4$s \
                OR (%1$s ~ '[0-9][eE][-+]?[0-9]{5}' OR octet_length(%1$s) > 16383) \
                AND regexp_replace(%1$s, %5$s, '', 'g') ~ '[0-9][eE]([+]?0*[1-9][0-9]{5}|-0*([1-9][0-9]{5}|1[6-9][0-9]{3}|[2-9][0-9]{4}))' \
                OR octet_length(%1$s) > 16383 \
                AND strpos(translate(regexp_replace(%1$s, %5$s, '', 'g'), '123456789', '000000000'), repeat('0', 16384)) > 0)""".formatted(
                        json,
                        Sql.literal("\\u"),
                        Sql.literal(harmless),
                        Sql.literal("\\\\u(0000|" + bad + ")"),
                        Sql.literal("\"([^\"\\\\]|\\\\.)*\""));
    }
}
