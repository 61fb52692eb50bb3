package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Sides;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rows of a view cannot be followed, and side 1 writes just after every snapshot that is taken of it. */
class UnfollowedRowsTest {
    /** The planner calls an immutable function, so this one holds a transaction that has just taken its snapshot. */
    private static final String VIEW = """
            CREATE FUNCTION gate() RETURNS bool IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
              IF current_query() LIKE '%LIMIT 0%' THEN PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1); END IF;
              RETURN true;
            END $$;
            CREATE VIEW shown AS SELECT * FROM t WHERE gate()""";

    private final Sides sides = Sides.create();

    @AfterEach
    void drop() {
        sides.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""       | INSERT INTO t VALUES (3, 'c')
            --key id | INSERT INTO t SELECT id, 'new' FROM t WHERE v = 'c'; UPDATE t SET id = id + 1 WHERE v = 'c'
            """)
    void aWriteBetweenTheSnapshotsOfEveryScanHidesNoLostRow(String key, String change) throws SQLException {
        sides.both("CREATE TABLE t (id int, v text); ALTER TABLE t REPLICA IDENTITY FULL; " + VIEW);
        sides.side1().execute("INSERT INTO t VALUES (1, 'a'), (3, 'c'); CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
        sides.side2().execute("DELETE FROM t WHERE id = 3");
        Outcome outcome = compareWhileWriting(change, ("--table shown --settle 500ms " + key).split(" "));
        assertThat(outcome.status()).as("%s", outcome).isIn(Status.DIFFERENT, Status.INCONCLUSIVE);
    }

    private Outcome compareWhileWriting(String change, String... options) throws SQLException {
        try (Connection connection = sides.side1().connect();
                Statement gate = connection.createStatement()) {
            gate.execute("SELECT pg_advisory_lock(1)");
            CompletableFuture<Outcome> run = CompletableFuture.supplyAsync(() -> compare(sides, options));
            while (!run.isDone()) {
                Await.until("a snapshot", () -> run.isDone() || sides.side1().isTrue("""
                        SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"""));
                gate.execute(change);
                gate.execute("SELECT pg_advisory_unlock(1), pg_advisory_lock(1)");
            }
            return run.join();
        }
    }
}
