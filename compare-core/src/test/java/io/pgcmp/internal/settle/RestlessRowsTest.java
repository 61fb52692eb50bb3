package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows change their keys all the time, among others that come and go as in a queue. */
class RestlessRowsTest {
    private static final int RUNS = Integer.getInteger("soak.runs", 30) / 10;
    private static final int MAX_RUNS_BEHIND = 30;

    private static final String KEYED = "CREATE TABLE t (id bigint PRIMARY KEY, v text DEFAULT 'job')";
    private static final String KEYLESS =
            "CREATE TABLE t (id bigint, v text DEFAULT 'job'); ALTER TABLE t REPLICA IDENTITY FULL";
    private static final String MOVE = "UPDATE t SET id = id - 10 WHERE id < 0; COMMIT;";
    private static final String CHURN = """
            INSERT INTO t VALUES (1000 + i); COMMIT; DELETE FROM t WHERE id = 997 + i; COMMIT;""";

    private final Sides sides = Sides.create();
    private CompletableFuture<Void> writer = CompletableFuture.completedFuture(null);

    @AfterEach
    void stop() {
        try (sides) {
            sides.side1().execute("INSERT INTO stop DEFAULT VALUES");
            writer.join();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {KEYED, KEYLESS})
    void theyMatchUntilOneIsLost(String table) {
        write(table, MOVE + CHURN);
        for (int run = 0; run < RUNS; run++) {
            Outcome outcome = compare(sides, "--table", "t");
            assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.MATCH);
        }
        sides.side2().execute("DELETE FROM t WHERE v = 'row -2'");
        for (int run = 0; run < RUNS; run++) {
            assertListed("row -2]", "--settle", "500ms");
        }
    }

    @Test
    void theyMatchThoughSide2IsAlwaysBehind() {
        write(KEYLESS, MOVE + CHURN);
        // Each change is applied once it is a fifth of a second old, so the lag neither grows nor ends.
        sides.side1().execute("ALTER TABLE t ALTER v SET DEFAULT clock_timestamp()");
        sides.side2().execute("""
                CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS
                  'BEGIN PERFORM pg_sleep_until(new.v::timestamptz + interval ''0.2 s''); RETURN new; END';
                CREATE TRIGGER late BEFORE INSERT ON t FOR EACH ROW WHEN (new.v <> 'job') EXECUTE FUNCTION late();
                ALTER TABLE t ENABLE REPLICA TRIGGER late""");
        sides.side2().awaitTrue("SELECT bool_or(id > 1000 AND v <> 'job') FROM t");
        for (int run = 0; run < RUNS; run++) {
            Outcome outcome = compare(sides, "--table", "t");
            assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.MATCH);
        }
    }

    @Test
    void aLostOneAmongLikeRowsIsNoMatch() {
        write(KEYLESS, "UPDATE t SET id = -i, v = 'twin' WHERE id < 0; COMMIT;");
        assertThat(compare(sides, "--table", "t").status()).isEqualTo(Status.MATCH);
        sides.side2()
                .execute("BEGIN; LOCK t; DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t WHERE id < 0); COMMIT");
        for (int run = 0; run < RUNS; run++) {
            assertListed("twin", "--settle", "300ms");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"id - 1", "-11 - (1 - id) % 3"})
    void aLostOneIsNoMatchThoughTheyTakeEachOthersValues(String next) {
        write(KEYLESS, "UPDATE t SET id = " + next + ", v = 'like' WHERE id < 0; COMMIT;");
        sides.side2()
                .execute("BEGIN; LOCK t; DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t WHERE id < 0); COMMIT");
        for (int run = 0; run < RUNS; run++) {
            assertListed("like", "--settle", "300ms");
        }
    }

    @Test
    void twinsUnderInsertsMatchUntilOneIsLost() {
        write(KEYLESS, "INSERT INTO t VALUES (-20 - i % 3); COMMIT; PERFORM pg_sleep(0.05 * random());");
        assertThat(compare(sides, "--table", "t").status()).isEqualTo(Status.MATCH);
        sides.side2().execute("DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t WHERE id < -10)");
        for (int run = 0; run < RUNS; run++) {
            assertListed("job", "--settle", "500ms");
        }
    }

    @Test
    void aLostOneIsNoMatchThoughItMovesBetweenSlices() {
        write(KEYLESS, MOVE);
        sides.side2().execute("DELETE FROM t WHERE v = 'row -2'");
        assertListed("row -2]", "--max-snapshot", "100ms", "--max-rate", "50kB", "--settle", "300ms");
    }

    @Test
    void aLostOneThatCannotBeFollowedIsNoMatchThoughOthersTakeItsKeys() {
        write(KEYED, """
                WITH moved AS (UPDATE t SET id = id - 10 WHERE v = 'row -2' RETURNING id)
                INSERT INTO t SELECT id + 10 FROM moved; COMMIT;""");
        assertNoMatchUnderColumnGrants("DELETE FROM t WHERE v = 'row -2'");
    }

    @Test
    void aTwinThatComesAndGoesWithoutARowVersionHidesNoLostCopy() {
        write(KEYLESS, """
                INSERT INTO t VALUES (-20); COMMIT; PERFORM pg_sleep(0.01 * random());
                DELETE FROM t WHERE i > 1 AND ctid = (SELECT max(ctid) FROM t WHERE id = -20); COMMIT;
                PERFORM pg_sleep(0.01 * random());""");

        assertNoMatchUnderColumnGrants(
                "BEGIN; LOCK t; DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t WHERE id = -20); COMMIT");
    }

    @Test
    void aRoleThatCannotFollowThemIsToldWhy() {
        write(KEYLESS, MOVE);
        sides.side2().execute("DELETE FROM t WHERE v = 'row -2'");
        String role = "restless_" + sides.side1().name();
        sides.both("CREATE ROLE %s LOGIN; GRANT SELECT (id, v) ON t TO %1$s".formatted(role));
        Request request = Request.of(sides.side1().dsn(role), sides.side2().dsn(role));
        Outcome outcome = withoutAMatchUntil(
                each -> each.notes().stream().anyMatch(note -> note.contains("SELECT on the whole table")),
                Comparing.with(request, "--table", "t", "--settle", "500ms"));
        assertThat(outcome.status()).isEqualTo(Status.INCONCLUSIVE);
    }

    private void assertListed(String row, String... options) {
        withoutAMatchUntil(
                outcome -> outcome.differences().stream().anyMatch(line -> line.contains(row)),
                Comparing.with(Comparing.request(sides, options), "--table", "t"));
    }

    /** On a busy machine side 2 may lag for longer than a short --settle. Such a run lists other rows, as unsettled. */
    private static Outcome withoutAMatchUntil(Predicate<Outcome> expected, Request request) {
        for (int run = 1; ; run++) {
            Outcome outcome = compare(request);
            if (expected.test(outcome)) {
                return outcome;
            }
            assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.INCONCLUSIVE);
            assertThat(run).as("%s", outcome).isLessThan(MAX_RUNS_BEHIND);
        }
    }

    private void assertNoMatchUnderColumnGrants(String drift) {
        String role = "columns_" + sides.side1().name();
        sides.both("CREATE ROLE %s LOGIN; GRANT SELECT (id, v) ON t TO %1$s".formatted(role));
        Request request = Request.of(sides.side1().dsn(role), sides.side2().dsn(role));
        sides.side2().execute(drift);
        for (int run = 0; run < RUNS; run++) {
            Outcome outcome = compare(Comparing.with(request, "--table", "t", "--settle", "300ms"));
            assertThat(outcome.status()).as("%s", outcome).isIn(Status.INCONCLUSIVE, Status.DIFFERENT);
        }
    }

    private void write(String table, String statements) {
        sides.both(table);
        sides.side1().execute("""
                CREATE TABLE stop ();
                INSERT INTO t SELECT i, 'row ' || i FROM generate_series(-3, 100) i;
                CREATE PUBLICATION pub FOR TABLE t""");
        sides.subscribe("pub");
        String loop = """
                DO $$ DECLARE i int := 0; BEGIN WHILE NOT EXISTS (TABLE stop) LOOP
                  i := i + 1; %s PERFORM pg_sleep(0.001);
                END LOOP; END $$""".formatted(statements);
        writer = CompletableFuture.runAsync(() -> sides.side1().execute(loop), work -> new Thread(work).start());
        sides.side2().awaitTrue("SELECT min(id) < -10 FROM t");
    }
}
