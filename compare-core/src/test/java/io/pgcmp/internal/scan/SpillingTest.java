package io.pgcmp.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Pgcmp;
import io.pgcmp.internal.recheck.RowsOfKey;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that go through a temporary file give the same differences as those that stay in memory. */
class SpillingTest {
    /** Numbers repeat, some are NULL, and each side has keys of its own. */
    private static final String ROWS = """
            CREATE TABLE t AS SELECT CASE WHEN i %% 50 = 0 THEN %1$d ELSE i %% 2 END AS k,
              nullif(i * 7 %% (150 + 9 * %1$d), 3) AS n, ''::text AS pad
            FROM generate_series(1, 300 + 20 * %1$d) i""";

    @ParameterizedTest
    @CsvSource({"blocks, true", "digest, n % 3 = 0"})
    void paddingChangesNoDifference(String method, String filter) {
        try (Sides sides = Sides.create()) {
            sides.side1().execute(ROWS.formatted(2));
            sides.side2().execute(ROWS.formatted(5));
            Request plain = Request.of(sides.side1().dsn(), sides.side2().dsn())
                    .with(Options.TABLE, "t")
                    .with(Options.KEY, "k")
                    .with(Options.METHOD, method);
            Request request = filter.equals("true") ? plain : plain.with(Options.FILTER, filter);
            List<String> inMemory = differences(request);

            sides.both("UPDATE t SET pad = repeat('x', " + RowsOfKey.MAX_HELD_BYTES / 40 + ")");

            assertThat(differences(request)).hasSizeGreaterThan(20).containsExactlyInAnyOrderElementsOf(inMemory);
        }
    }

    private static List<String> differences(Request request) {
        List<String> found = new ArrayList<>();
        try (Result result = Pgcmp.compare(request, Listener.NONE)) {
            assertThat(result.tables().get(0).error()).isNull();
            result.tables()
                    .get(0)
                    .differences()
                    .forEach(each -> found.add(each.key() + " " + number(each.row1()) + " " + number(each.row2())));
        }
        return found;
    }

    private static String number(@Nullable List<@Nullable String> row) {
        return row == null ? "absent" : String.valueOf(row.get(0));
    }
}
