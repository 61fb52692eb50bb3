package io.pgcmp.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Result;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A table that waits for side 2 holds no connection. */
class WaitingTablesTest {
    private static final int TABLES = Integer.getInteger("wait.tables", 60);

    @Test
    void manyNeedNoMoreConnectionsThanTheWorkersAndTheMonitor() {
        try (Sides sides = Sides.create();
                CapturedLog log = new CapturedLog()) {
            sides.both(forEachTable("CREATE TABLE t%s (id int PRIMARY KEY)"));
            sides.side1().execute(forEachTable("INSERT INTO t%s VALUES (1)"));
            try (Result result = Pgcmp.compare(
                    Comparing.request(
                            sides,
                            "--all",
                            "--jobs",
                            "4",
                            "--min-jobs",
                            "4",
                            "--settle",
                            System.getProperty("wait.settle", "1s")),
                    Listener.NONE)) {
                assertThat(result.counts().missing()).isEqualTo(TABLES);
            }
            for (Database side : List.of(sides.side1(), sides.side2())) {
                assertThat(log.messages())
                        .filteredOn(line -> line.matches(".* logged in to .*\\b" + side.name() + "\\b.*"))
                        .hasSizeBetween(2, 5);
            }
        }
    }

    private static String forEachTable(String statement) {
        return "DO $$ BEGIN FOR i IN 1..%d LOOP EXECUTE format('%s', i); END LOOP; END $$".formatted(TABLES, statement);
    }
}
