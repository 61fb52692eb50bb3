package io.pgcmp.internal.run.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.budget.SavedTable.SavedSlice;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Shard;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableCutterTest {
    @Test
    void onlyATableInKeyOrderIsCutFinely() {
        try (Sides sides = Sides.create();
                TempFile tempFile = new TempFile()) {
            sides.both("""
                    CREATE TABLE serial (id int PRIMARY KEY, note text); CREATE TABLE shuffled (LIKE serial INCLUDING ALL);
                    INSERT INTO serial SELECT i, repeat('x', 1000) FROM generate_series(1, 3000) i;
                    INSERT INTO shuffled SELECT * FROM serial ORDER BY md5(id::text); ANALYZE serial, shuffled""");
            Request request = Comparing.request(sides, "--all", "--state", "unused", "--max-time", "1s");
            ComparisonRun.open(request, Listener.NONE, tempFile, run -> {
                assertThat(cut(run, 0, 0.5)).hasSize(1);
                assertThat(cut(run, 0, 2))
                        .hasSize(40)
                        .noneMatch(slice -> slice.range().equals(KeyRange.ALL));
                assertThat(cut(run, 1, 2))
                        .extracting(Slice::hashClass)
                        .containsExactly(new Shard(0, 2), new Shard(1, 2));
                assertThat(cut(run, 1, 16))
                        .hasSize(32)
                        .noneMatch(slice -> slice.range().equals(KeyRange.ALL));
                return true;
            });
        }
    }

    /** The slices of a table that takes so many runs. */
    private static List<Slice> cut(ComparisonRun run, int table, double runs) {
        TablePlan plan = run.comparisonPlan().plans().get(table);
        TableCutter cutter =
                new TableCutter(plan, Shard.WHOLE, plan.runSettings().budget().orElseThrow());
        long rate = (long) (cutter.bytes() / runs);
        return cutter.slices(
                cutter.cut(run.retry(), List.of(SavedSlice.NEW), rate, false).slices());
    }
}
