package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyRangeTest {
    @Test
    void aShortRangeWithinOneTenantReadsLittleOfTheIndex() {
        try (Sides sides = Sides.create();
                TempFile tempFile = new TempFile()) {
            sides.both("""
                    CREATE TABLE t (tenant int, shop int, id int, PRIMARY KEY (tenant, shop, id));
                    INSERT INTO t SELECT i / 10000, i / 5000, i FROM generate_series(1, 11000) i; ANALYZE t""");
            TablePlan plan = ComparisonRun.open(
                    Comparing.request(sides, "--all"),
                    Listener.NONE,
                    tempFile,
                    run -> run.comparisonPlan().plans().get(0));
            String count = "SELECT count(*)" + plan.from(Side.ONE) + " WHERE ";
            List<String> after = List.of("0", "0", "10");
            List<KeyRange> ranges = List.of(
                    new KeyRange(after, List.of("0", "0", "20")),
                    new KeyRange(after, List.of("0", "1", "5010")),
                    new KeyRange(after, List.of("1", "2", "10010")),
                    new KeyRange(after, List.of("0")),
                    new KeyRange(after, List.of()));
            assertThat(ranges)
                    .extracting(range -> sides.side1().value(count + range.indexCondition(plan, Side.ONE)))
                    .containsExactly("10", "5000", "10000", "9989", "10990");

            String explained = requireNonNull(sides.side1()
                    .value("EXPLAIN (ANALYZE, BUFFERS, FORMAT YAML) " + count
                            + ranges.get(0).indexCondition(plan, Side.ONE)));
            assertThat(Integer.parseInt(explained.replaceFirst("(?s).*?Shared Hit Blocks: (\\d+).*", "$1")))
                    .as("of the nearly 40 pages that the tenant's entries fill")
                    .isLessThan(20);
        }
    }
}
