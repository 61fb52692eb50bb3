package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Background;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each side subscribes to the other, and side 2 has an application of its own. */
class TwoWaySettlingTest {
    private static final String LOSE =
            "ALTER PUBLICATION pub DROP TABLE t; DELETE FROM t WHERE id = 3; ALTER PUBLICATION pub ADD TABLE t";

    private static Server server;
    private Sides sides;
    private Sides back;

    @BeforeAll
    static void start() {
        server = Server.start(18);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void subscribe() {
        sides = Sides.create(server, server);
        back = new Sides(sides.side2(), sides.side1());
        sides.both("""
                CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');
                CREATE PUBLICATION pub FOR TABLE t""");
        sides.subscribeWith("copy_data = false, origin = none", "pub");
        back.subscribeWith("copy_data = false, origin = none", "pub");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void aRowThatSide1LacksIsFoundUnderTheKeyThatSide2GivesIt() {
        sides.side1().execute(LOSE);
        CompletableFuture<Outcome> run = duringTheScan(sides.side2(), "UPDATE t SET id = 4 WHERE id = 3");
        assertThat(run.join().differences())
                .as("%s", run.join().notes())
                .containsExactly("public.t extra [4] null [c]");
    }

    @Test
    void aLostRowDoesNotPassForAnEqualRowThatSide2HasDeletedSince() {
        sides.side2().execute(LOSE);
        CompletableFuture<Outcome> run;
        Holding lag = Holding.lock(sides.side2(), "t", "SHARE");
        try (lag) {
            run = duringTheScan(sides.side1(), "DELETE FROM t WHERE id = 2; UPDATE t SET id = 2, v = 'b' WHERE id = 3");
            sides.side1().awaitTrue("""
                    SELECT true FROM pg_stat_activity WHERE application_name = 'pgcmp' AND query LIKE '%pgcmp_next%'""");
        }
        assertThat(run.join().differences()).containsExactly("public.t missing [2] [b] null");
    }

    private CompletableFuture<Outcome> duringTheScan(Database side, String change) {
        Holding gate = Holding.open(side, "SELECT pg_advisory_xact_lock(1)");
        try (gate) {
            CompletableFuture<Outcome> run = Background.start(() ->
                    compare(sides, "--table", "t", "--filter", "(SELECT true FROM pg_advisory_xact_lock_shared(1))"));
            side.awaitTrue("SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
            side.execute(change);
            return run;
        }
    }

    @Test
    void writesOnBothSidesAreNoDrift() {
        sides.both("CREATE TABLE stop ()");
        CompletableFuture<Void> writers = CompletableFuture.allOf(write(sides, 1), write(back, 2));
        try {
            sides.side1().awaitTrue("SELECT v <> 'b' FROM t WHERE id = 2");
            for (int run = 0; run < 3; run++) {
                Outcome outcome = compare(sides, "--table", "t");
                assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.MATCH);
            }
        } finally {
            sides.both("INSERT INTO stop DEFAULT VALUES");
            writers.join();
        }
    }

    private static CompletableFuture<Void> write(Sides from, int id) {
        String loop = """
                DO $$ DECLARE i int := 10 + %1$d; BEGIN WHILE NOT EXISTS (TABLE stop) LOOP
                  i := i + 2; UPDATE t SET v = i WHERE id = %1$d; COMMIT;
                  INSERT INTO t VALUES (i); DELETE FROM t WHERE id = i - 10 AND id > 10; COMMIT; PERFORM pg_sleep(0.005);
                END LOOP; END $$""".formatted(id);
        return CompletableFuture.runAsync(() -> from.side1().execute(loop), work -> new Thread(work).start());
    }
}
