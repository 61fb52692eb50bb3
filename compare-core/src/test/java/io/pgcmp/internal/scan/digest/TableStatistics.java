package io.pgcmp.internal.scan.digest;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.model.Counts;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;

/** What side 1's statistics count for one comparison of table {@code t}. */
final class TableStatistics {
    private TableStatistics() {}

    /** Compares, waits until the statistics meet the condition {@code arrived}, and returns the query's value. */
    static String ofComparison(Sides sides, Counts expected, String arrived, String query) {
        Database side1 = sides.side1();
        String alone = "SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()";
        side1.awaitTrue(alone);
        side1.execute("SELECT pg_stat_reset()");
        assertThat(compare(sides, "--table", "t").counts()).isEqualTo(expected);
        side1.awaitTrue(alone);
        side1.awaitTrue("SELECT " + arrived + " FROM pg_stat_user_tables");
        return side1.value(query);
    }
}
