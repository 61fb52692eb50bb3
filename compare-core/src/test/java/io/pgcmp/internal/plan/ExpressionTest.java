package io.pgcmp.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.plan.types.DeparsedExpression;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a filter depends on is told from the text that a real server prints. pglogical allows all of these. */
class ExpressionTest {
    private static final List<Column> COLUMNS =
            Catalogs.table("id int4, at timestamptz, d date, v text").columns();

    private static final Map<String, String> FILTERS = Map.of(
            "at > '2024-01-01' AND d > '2024-01-01' AND id > 1.5",
            "",
            "v <> 'a.b < USER'",
            "",
            "(at AT TIME ZONE INTERVAL '0')::date = d",
            "",
            "at > now() - interval '1 hour'",
            "",
            "at::date = '2024-01-01'",
            "zone",
            "d < now()",
            "zone",
            "d = CURRENT_DATE",
            "zone",
            "v = SESSION_USER",
            "session",
            "wanted(id)",
            "objects",
            "id::text < '5'",
            "collation");

    @Test
    void whatAFilterDependsOnIsRecognised() {
        try (Database database = Server.shared(1).createDatabase()) {
            database.execute("CREATE FUNCTION wanted(int) RETURNS bool LANGUAGE sql AS 'SELECT true'");
            FILTERS.forEach((filter, expected) -> {
                DeparsedExpression printed = new DeparsedExpression(database.value("""
                        CREATE TEMP TABLE t (id int, at timestamptz, d date, v text, CHECK (%s)); SET search_path = pg_catalog;
                        SELECT pg_get_expr(conbin, conrelid) FROM pg_constraint WHERE conrelid = 't'::regclass""".formatted(filter)));
                assertThat((printed.dependsOnZone(COLUMNS) ? "zone" : "")
                                + (printed.dependsOnSession() ? "session" : "")
                                + (printed.usesOwnObjects() ? "objects" : "")
                                + (printed.collatingTerms(COLUMNS).isEmpty() ? "" : "collation"))
                        .as(printed.sql())
                        .isEqualTo(expected);
            });
        }
    }
}
