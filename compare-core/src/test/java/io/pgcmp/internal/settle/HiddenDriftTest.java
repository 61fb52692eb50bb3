package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A write at just the wrong moment makes the two sides look alike, although side 2 has lost or gained a row. */
class HiddenDriftTest {
    private static final String KEYED = "CREATE TABLE t (id int PRIMARY KEY, v text)";
    private static final String KEYLESS = "CREATE TABLE t (id int, v text); ALTER TABLE t REPLICA IDENTITY FULL";
    private static final String TWIN = "INSERT INTO t VALUES (3, 'c')";
    private static final String LOSE = "DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t WHERE id = 3)";
    private static final String MANY_ROWS = "INSERT INTO t SELECT i, 'row' FROM generate_series(4, 4000) i; ANALYZE t";

    private final Sides sides = Sides.create();

    @AfterEach
    void drop() {
        sides.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"c", "other"})
    void anotherRowTakesALostRowsKeyBetweenTheSnapshots(String value) throws SQLException {
        subscribe(KEYED, "SELECT", LOSE);
        assertThat(betweenTheSnapshots("UPDATE t SET id = 4 WHERE id = 3; INSERT INTO t VALUES (3, '" + value + "')"))
                .containsExactly("public.t missing [4] [c] null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | --table t          | missing [3, c] [3, c] null
            false | --table t          | extra [3, c] null [3, c]
            true  | --table t --key id | missing [3] [c] null
            false | --table t --key id | extra [3] null [c]
            """)
    void aTwinComesOrGoesBetweenTheSnapshots(boolean lost, String options, String difference) throws SQLException {
        subscribe(KEYLESS, TWIN, lost ? LOSE : TWIN);
        assertThat(betweenTheSnapshots(lost ? TWIN : LOSE, options.split(" ")))
                .containsExactly("public.t " + difference);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --table t          | extra [3, c] null [3, c]
            --table t --key id | extra [3] null [c]
            """)
    void aTwinIsInsertedBetweenTheTwoReadsOfARound(String options, String difference) {
        subscribe(KEYLESS, "SELECT", TWIN);
        assertThat(held(sides.side2(), "%xmin, xmax%", () -> sides.side1().execute(TWIN), options.split(" ")))
                .containsExactly("public.t " + difference);
    }

    @Test
    void aSmallTableThatIsWrittenToWhileItsBatchIsReadIsComparedByItself() {
        subscribe(KEYLESS + "; CREATE TABLE u ()", "SELECT", TWIN);
        sides.side1().execute("ALTER PUBLICATION pub ADD TABLE u");
        sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION WITH (copy_data = false)");
        CompletableFuture<Outcome> run;
        Holding lag = Holding.lock(sides.side2(), "t", "SHARE");
        try (lag) {
            sides.side1().execute(TWIN);
            run = start(Comparing.request(sides, "--all"));
            sides.side1().awaitTrue("""
                    SELECT count(*) > 0 FROM pg_stat_activity
                    WHERE application_name = 'pgcmp' AND datname = current_database() AND query LIKE 'WITH writer%'""");
        }
        assertThat(run.join().differences()).containsExactly("public.t extra [3, c] null [3, c]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | --all --settle 200ms
            false | --table t --settle 200ms
            """)
    void aTwinThatSide2HasYetToApplyMakesNoMatch(boolean lost, String options) {
        subscribe(KEYLESS + "; CREATE TABLE u ()", TWIN, lost ? LOSE : TWIN);
        sides.side1().execute("ALTER PUBLICATION pub ADD TABLE u");
        sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION WITH (copy_data = false)");
        Holding lag = Holding.lock(sides.side2(), "t", "SHARE");
        try (lag) {
            sides.side1().execute(lost ? LOSE : TWIN);
            Outcome outcome = compare(sides, options.split(" "));
            assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.INCONCLUSIVE);
            assertThat(outcome.notes()).anyMatch(note -> note.contains("equal rows can be counted only once"));
        }
        assertThat(compare(sides, "--table", "t").counts().confirmed()).isEqualTo(1);
    }

    @Test
    void aLostRowMovesToASliceThatIsAlreadyCompared() {
        subscribe(KEYED, MANY_ROWS, "DELETE FROM t WHERE id = 4000");
        Runnable move = () -> sides.side1().execute("UPDATE t SET id = 0 WHERE id = 4000");
        assertThat(held(sides.side1(), "%) > (%", move, "--table", "t", "--max-snapshot", "1ms", "--jobs", "1"))
                .containsExactly("public.t missing [0] [row] null");
    }

    @Test
    void aLostRowMovesToASavedSliceBeforeTheRunIsResumed(@TempDir Path state) {
        subscribe(KEYED, MANY_ROWS, "DELETE FROM t WHERE id = 4000");
        String gate = "CREATE OR REPLACE FUNCTION gate() RETURNS bool LANGUAGE sql AS $$SELECT %s$$";
        sides.both(gate.formatted("1 / (current_query() NOT LIKE '%) > (%')::int = 1"));
        Request request = Comparing.request(
                sides, "--table", "t", "--filter", "(SELECT gate())", "--max-snapshot", "1ms", "--state", state + "");
        assertThat(compare(request).status()).isEqualTo(Status.ERROR);
        sides.both(gate.formatted("true"));
        sides.side1().execute("UPDATE t SET id = 0 WHERE id = 4000");
        assertThat(compare(Comparing.with(request, "--resume")).differences())
                .containsExactly("public.t missing [0] [row] null");
    }

    @Test
    void aLostRowMovesWhileShardsTakeTurns() {
        subscribe(KEYED, "SELECT", LOSE);
        for (int id = 3; id < 9; id += 2) {
            List<String> found = new ArrayList<>();
            for (int shard = 0; shard < 2; shard++) {
                found.addAll(
                        compare(sides, "--table", "t", "--shard", shard + "/2").differences());
                sides.side1().execute("UPDATE t SET id = id + 1 WHERE v = 'c'");
            }
            assertThat(found).containsExactly("public.t missing [" + id + "] [c] null");
        }
    }

    private void subscribe(String table, String moreRows, String drift) {
        sides.both(table);
        sides.side1().execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'); CREATE PUBLICATION pub FOR TABLE t");
        sides.side1().execute(moreRows);
        sides.subscribe("pub");
        sides.side2().execute(drift);
    }

    /** Side 1's snapshot is taken before its lock is granted, and side 2's once it has applied the change. */
    private List<String> betweenTheSnapshots(String change, String... options) throws SQLException {
        try (Connection connection = sides.side1().connect();
                Statement writer = connection.createStatement()) {
            writer.execute("BEGIN; LOCK t");
            CompletableFuture<Outcome> run =
                    start(Comparing.request(sides, options.length == 0 ? new String[] {"--table", "t"} : options));
            sides.side1().awaitTrue("""
                    SELECT count(*) > 0 FROM pg_stat_activity
                    WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%LIMIT 0%'""");
            writer.execute(change + "; COMMIT");
            return run.join().differences();
        }
    }

    /** Makes the change while a filter holds the first query on one side that is like the pattern. */
    private List<String> held(Database side, String pattern, Runnable change, String... options) {
        sides.both("""
                CREATE FUNCTION gate() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN
                  IF current_query() LIKE '%s' THEN PERFORM pg_advisory_xact_lock_shared(1); END IF; RETURN true;
                END $$""".formatted(pattern));
        CompletableFuture<Outcome> run;
        Holding gate = Holding.open(side, "SELECT pg_advisory_xact_lock(1)");
        try (gate) {
            run = start(Comparing.with(Comparing.request(sides, options), "--filter", "(SELECT gate())"));
            side.awaitTrue("""
                    SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'""");
            change.run();
        }
        return run.join().differences();
    }

    private static CompletableFuture<Outcome> start(Request request) {
        return CompletableFuture.supplyAsync(() -> compare(request), work -> new Thread(work).start());
    }
}
