package io.pgcmp.internal.settle;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tables wait together, even with one worker. */
class SharedWaitTest {
    private static final int TABLES = Integer.getInteger("wait.tables", 6);

    private final Sides sides = Sides.create();

    @BeforeEach
    void create() {
        sides.both(forEachTable("CREATE TABLE t%s (id int PRIMARY KEY)"));
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void whenTheyAreSettledByTime() {
        sides.side1().execute(forEachTable("INSERT INTO t%s VALUES (1)"));
        assertThat(compareWithOneWorker().missing()).isEqualTo(TABLES);
    }

    @Test
    void whenTheirSubscriptionIsDisabled() {
        sides.side1().execute("CREATE PUBLICATION pub FOR ALL TABLES");
        sides.subscribeWith("copy_data = false", "pub");
        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + sides.slot() + "'");
        sides.side1().execute(forEachTable("INSERT INTO t%s VALUES (1)"));
        assertThat(compareWithOneWorker().unsettled()).isEqualTo(TABLES);
    }

    /** The tables' times can add up to more than the run's only if they overlap. */
    private Counts compareWithOneWorker() {
        try (Result result =
                Pgcmp.compare(Comparing.request(sides, "--all", "--jobs", "1", "--settle", "1s"), Listener.NONE)) {
            assertThat(result.tables().stream().map(TableResult::elapsed).reduce(Duration.ZERO, Duration::plus))
                    .isGreaterThan(result.run().elapsed());
            return result.counts();
        }
    }

    private static String forEachTable(String statement) {
        return "DO $$ BEGIN FOR i IN 1..%d LOOP EXECUTE format('%s', i); END LOOP; END $$".formatted(TABLES, statement);
    }
}
