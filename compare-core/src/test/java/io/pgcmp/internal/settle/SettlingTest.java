package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A subscription that is held in one state after another. */
class SettlingTest {
    private static final String DRIFT = "public.t missing [3] [c] null";

    /** The server logs its running transactions every 15 s, which would free a run that waits for no reason. */
    private static final String AT_ONCE = "3s";

    private static Server publisher;
    private Sides sides;

    @BeforeAll
    static void start() {
        publisher = Server.start("synchronous_standby_names=absent", "synchronous_commit=local", "autovacuum=off");
    }

    @AfterAll
    static void stop() {
        publisher.close();
    }

    @BeforeEach
    void create() {
        sides = Sides.create(publisher, Server.shared(2));
        sides.both("CREATE TABLE t (id int PRIMARY KEY, v text)");
        sides.side1().execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'); CREATE PUBLICATION pub FOR TABLE t");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void aBrokenIndexDoesNotClearTheRowsThatItHides() {
        sides.both("CREATE TABLE words (k text PRIMARY KEY)");
        sides.side1()
                .execute(
                        "INSERT INTO words SELECT i::text FROM generate_series(1, 5000) i; ALTER PUBLICATION pub ADD TABLE words");
        sides.subscribe("pub");
        String ready = "UPDATE pg_index SET indisready = %s WHERE indrelid = 'words'::regclass";
        sides.side2().execute(ready.formatted(false));
        sides.side2().execute("INSERT INTO words VALUES ('hidden')");
        sides.side2().execute(ready.formatted(true) + "; ANALYZE words");
        assertThat(Comparing.compare(sides, "--table", "words", "--method", "digest")
                        .errors())
                .singleElement()
                .asString()
                .contains("REINDEX");
    }

    @Test
    void anIdlePublisherSettlesAtOnceWhereverItsWalEnds() {
        subscribeAndDrift();
        assertThat(settled(AT_ONCE)).containsExactly(DRIFT);

        sides.side1().execute("SELECT pg_switch_wal()");
        assertThat(settled(AT_ONCE)).containsExactly(DRIFT);

        // A transactional message and its commit record take the same room each time, besides the text.
        String position = "(pg_current_wal_insert_lsn() - '0/0')::bigint";
        String write = "SELECT pg_logical_emit_message(true, 'pad', repeat('x', %d)); SELECT " + position;
        Await.until("the WAL to end with a page", () -> {
            long first = Long.parseLong(sides.side1().value(write.formatted(400)));
            long second = Long.parseLong(sides.side1().value(write.formatted(400)));
            long text = 8192 - second % 8192 - (second - first - 400);
            return Long.parseLong(sides.side1().value(write.formatted(Math.max(400, text)))) % 8192 == 24;
        });
        assertThat(settled(AT_ONCE)).containsExactly(DRIFT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (4, 'd')",
                "UPDATE t SET v = 'z' WHERE id = 1",
                "DELETE FROM t WHERE id = 1"
            })
    void aCommitThatWaitsForASynchronousStandbyIsNoDrift(String change) {
        sides.subscribe("pub");
        Holding commit = Holding.commit(sides.side1(), change);
        try (commit) {
            sides.awaitApplied();
            assertUnsettled(1, "a transaction on side 1 that wrote to the table has not ended");
        }
        assertThat(settled("1min")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTwinWhoseCommitWaitsForASynchronousStandbyHidesNoDrift(boolean lost) {
        String insert = "INSERT INTO twins VALUES (1)";
        String delete = "DELETE FROM twins WHERE ctid = (SELECT min(ctid) FROM twins)";
        sides.both("CREATE TABLE twins (id int); ALTER TABLE twins REPLICA IDENTITY FULL");
        sides.side1().execute("INSERT INTO twins VALUES (1), (1); ALTER PUBLICATION pub ADD TABLE twins");
        sides.subscribe("pub");
        sides.side2().execute(lost ? delete : insert);
        CompletableFuture<Outcome> run;
        Holding commit = Holding.commit(sides.side1(), lost ? insert : delete);
        try (commit) {
            sides.awaitApplied();
            Outcome waiting = compare(sides, "--table", "twins", "--settle", "200ms");
            assertThat(waiting.status()).as("%s", waiting).isEqualTo(Status.INCONCLUSIVE);
            run = CompletableFuture.supplyAsync(
                    () -> compare(sides, "--table", "twins"), work -> new Thread(work).start());
            sides.side1().awaitTrue("""
                    SELECT count(*) > 0 FROM pg_stat_activity WHERE application_name = 'pgcmp'
                      AND datname = current_database() AND query LIKE '%WITH writer%'""");
        }
        assertThat(run.join().differences())
                .containsExactly(lost ? "public.twins missing [1] [1] null" : "public.twins extra [1] null [1]");
    }

    @Test
    void anOpenTransactionOnOtherRowsDelaysNoVerdict() {
        subscribeAndDrift();
        sides.side2().execute("INSERT INTO t VALUES (9, 'own')");
        Holding open = Holding.open(sides.side1(), "UPDATE t SET v = 'z' WHERE id = 1");
        try (open) {
            sides.awaitApplied();
            assertThat(settled(AT_ONCE)).containsExactly(DRIFT, "public.t extra [9] null [own]");
        }
    }

    @Test
    void truncatingSide2WhileItsExtraRowSettlesMakesNoMatch() {
        sides.subscribe("pub");
        sides.side2().execute("INSERT INTO t VALUES (9, 'own')");
        CompletableFuture<Outcome> run;
        Holding commit = Holding.commit(sides.side1(), "UPDATE t SET v = v WHERE id = 1");
        try (commit) {
            sides.awaitApplied();
            run = CompletableFuture.supplyAsync(() -> compare(sides, "--all"), work -> new Thread(work).start());
            // Settling is under way once the same backend has run for longer than a scan of three rows can take.
            sides.side2().awaitTrue("""
                    SELECT bool_or(query_start > backend_start + '1.5 s') FROM pg_stat_activity
                    WHERE application_name = 'pgcmp' AND datname = current_database()""");
            sides.side2().execute("TRUNCATE t");
        }
        assertThat(run.join().counts().missing()).isEqualTo(3);
    }

    @Test
    void aRowThatNeverRestsSettlesThoughSide2IsAlwaysBehind() {
        sides.subscribe("pub");
        sides.side2().execute("""
                CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.001); RETURN new; END';
                CREATE TRIGGER slow BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION slow();
                ALTER TABLE t ENABLE REPLICA TRIGGER slow""");
        CompletableFuture<Void> writer =
                CompletableFuture.runAsync(() -> sides.side1().execute("""
                DO 'BEGIN WHILE EXISTS (SELECT FROM t WHERE id = 2) LOOP
                  UPDATE t SET v = clock_timestamp() WHERE id = 1; COMMIT; PERFORM pg_sleep(0.001);
                END LOOP; END'"""), work -> new Thread(work).start());
        try {
            sides.side2().awaitTrue("SELECT v <> 'a' FROM t WHERE id = 1");
            for (int run = 0; run < 3; run++) {
                assertThat(settled("20s")).isEmpty();
            }
        } finally {
            sides.side1().execute("DELETE FROM t WHERE id = 2");
            writer.join();
        }
    }

    @Test
    void aDisabledSubscriptionIsNamed() {
        sides.subscribe("pub");
        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + sides.slot() + "'");
        sides.side1().execute("INSERT INTO t VALUES (4, 'd')");
        assertUnsettled(1, "subscription \"sub\" is disabled");
        assertThat(compare(sides, "--all", "--as-is").differences()).containsExactly("public.t missing [4] [d] null");
    }

    @Test
    void equalTablesWithoutAKeyMatchUnderADisabledSubscription() {
        sides.both("ALTER TABLE t DROP CONSTRAINT t_pkey");
        sides.subscribe("pub");
        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + sides.slot() + "'");

        assertThat(settled(AT_ONCE)).isEmpty();
    }

    @Test
    void anOpenTransactionElsewhereDoesNotKeepATableWithoutAKeyFromMatching() {
        sides.both("ALTER TABLE t DROP CONSTRAINT t_pkey; CREATE TABLE other (id int)");
        sides.subscribe("pub");
        Holding open = Holding.open(sides.side1(), "INSERT INTO other VALUES (1)");
        try (open) {
            assertThat(compare(sides, "--table", "t", "--settle", AT_ONCE).status())
                    .isEqualTo(Status.MATCH);
        }
    }

    @Test
    void aFailingWorkerIsNamed() {
        sides.subscribe("pub");
        sides.side2().execute("INSERT INTO t VALUES (4, 'conflict')");
        sides.side1().execute("INSERT INTO t VALUES (4, 'd')");
        for (int run = 0; run < 3; run++) {
            assertUnsettled(1, "may be failing");
        }
    }

    @Test
    void aTableThatIsStillBeingCopiedIsNamed() {
        Holding lock = Holding.lock(sides.side2(), "t", "SHARE");
        try (lock) {
            sides.subscribeWith("enabled = false", "pub");
            sides.side2().execute("ALTER SUBSCRIPTION sub ENABLE");
            sides.side2().awaitTrue("SELECT true FROM pg_stat_subscription WHERE relid = 't'::regclass");
            assertUnsettled(3, "is still copying the table");
        }
    }

    @Test
    void theLagIsGivenInBytes() {
        sides.subscribe("pub");
        Holding lock = Holding.lock(sides.side2(), "t", "SHARE");
        try (lock) {
            sides.side1()
                    .execute(
                            "DELETE FROM t WHERE id = 1; SELECT pg_logical_emit_message(true, 'pad', repeat('x', 3 << 20))");
            assertUnsettled(1, "kB of WAL behind");
        }
    }

    @Test
    void aPublicationWithoutDeletesAndAnotherPublisherAreNoted() {
        sides.side1().execute("ALTER PUBLICATION pub SET (publish = 'insert, update, truncate')");
        sides.subscribe("pub");
        sides.side1().execute("DELETE FROM t WHERE id = 1");
        try (Database other = publisher.createDatabase()) {
            other.execute("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE PUBLICATION pub FOR TABLE t");
            other.execute("SELECT pg_create_logical_replication_slot('other', 'pgoutput')");
            sides.side2()
                    .execute("CREATE SUBSCRIPTION other CONNECTION '" + other.dsn()
                            + "' PUBLICATION pub WITH (create_slot = false, enabled = false)");
            Outcome outcome = compare(sides, "--all");
            assertThat(outcome.differences()).containsExactly("public.t extra [1] null [a]");
            assertThat(outcome.notes())
                    .anyMatch(note -> note.contains("leaves out deletes"))
                    .anyMatch(note -> note.contains("another publisher, through subscription \"other\""));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT", "SELECT (id, value, note)"})
    void aRoleThatMayOnlySelectSettlesUnderLoad(String privilege) {
        String role = "settler_" + sides.side1().name();
        WriteLoad.createTables(sides);
        sides.side1().execute("ALTER PUBLICATION pub SET TABLE keyed, keyless");
        sides.subscribe("pub");
        sides.both("CREATE ROLE %s LOGIN; GRANT %s ON keyed, keyless TO %1$s".formatted(role, privilege));
        sides.side2().execute("INSERT INTO keyed VALUES (999, 0, 'own')");
        Request request =
                Comparing.with(Request.of(sides.side1().dsn(role), sides.side2().dsn(role)), "--subscription", "sub");
        try (WriteLoad load = WriteLoad.start(sides.side1(), 4)) {
            for (int run = 0; run < Integer.getInteger("soak.runs", 30) / 10; run++) {
                assertThat(compare(request).differences()).containsExactly("public.keyed extra [999] null [0, own]");
            }
            assertThat(load.writes()).isPositive();
        }
    }

    private void subscribeAndDrift() {
        sides.subscribe("pub");
        sides.side2().execute("DELETE FROM t WHERE id = 3");
    }

    private List<String> settled(String time) {
        Outcome outcome = compare(sides, "--all", "--settle", time);
        assertThat(outcome.errors()).isEmpty();
        return outcome.differences();
    }

    private void assertUnsettled(int rows, String cause) {
        Outcome outcome = compare(sides, "--all", "--settle", "400ms");
        assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.INCONCLUSIVE);
        assertThat(outcome.counts().unsettled()).isEqualTo(rows);
        assertThat(outcome.notes()).anyMatch(note -> note.contains("did not settle") && note.contains(cause));
    }
}
