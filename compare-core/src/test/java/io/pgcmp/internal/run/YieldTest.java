package io.pgcmp.internal.run;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.Comparing.request;
import static io.pgcmp.Comparing.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run gives way to the servers' other work. */
class YieldTest {
    private final Sides sides = Sides.create();

    @BeforeEach
    void create() {
        sides.both(
                "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT i, i FROM generate_series(1, 100) i");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"VACUUM FULL t", "ALTER TABLE t ADD own int", "ALTER TABLE t ALTER v TYPE bigint"})
    void ddlThatQueuesBehindTheRunGetsThroughAndTheSliceIsRedone(String ddl) {
        sides.side2().execute("DELETE FROM t WHERE id = 5");
        Running run;
        Holding gate = Running.gate(sides.side2());
        try (gate) {
            run = Running.atGate(request(sides), sides.side2());
            sides.side2().execute("SET lock_timeout = '20s'; " + ddl);
            run.awaitNotice("let go of a table on side 2");
        }
        assertThat(run.outcome().errors()).isEmpty();
        assertThat(run.outcome().differences()).containsExactly("public.t missing [5] [5] null");
    }

    @Test
    void sessionsThatOnlyWaitForALockTakeNoWorkerAway() {
        try (Server own = Server.start();
                Sides both = Sides.create(own, own)) {
            Request request = with(manyTables(both, "postgres"), "--jobs", "4", "--min-jobs", "1");
            Holding gate = busy(both.side1());
            Running run;
            try (gate) {
                run = new Running(request);
                both.side1().awaitTrue("SELECT count(*) = 3 + 4" + Running.AT_GATE);
            }
            assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
        }
    }

    @Test
    void aServerThatIsShortOfCpuGetsFewerWorkersAndTheRunSaysSo() {
        int busy = 3 * Runtime.getRuntime().availableProcessors();
        assumeTrue(busy <= 48, "the server has too few connections to fill this machine");
        Holding gate = Running.gate(sides.side2());
        Running run;
        try (gate) {
            run = Running.atGate(request(sides, "--jobs", "4"), sides.side2());
            sides.side1().execute("CREATE TABLE stop ()");
            for (int i = 0; i < busy; i++) {
                new Thread(() -> sides.side1()
                                .execute("DO 'BEGIN WHILE NOT EXISTS (SELECT FROM stop) LOOP END LOOP; END'"))
                        .start();
            }
            try {
                run.awaitNotice("of 4 workers: side 1 is short of CPU");
            } finally {
                sides.side1().execute("INSERT INTO stop DEFAULT VALUES");
            }
        }
        assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
    }

    @Test
    void aLockThatIsNotGivenUpNamesItsHolder() {
        Holding lock = Holding.lock(sides.side2(), "t", "ACCESS EXCLUSIVE");
        try (lock) {
            String holder = sides.side2()
                    .value("SELECT pid FROM pg_locks WHERE relation = 't'::regclass AND mode = 'AccessExclusiveLock'");
            assertThat(compare(sides, "--all", "--lock-timeout", "100ms").errors())
                    .containsExactly("""
                    could not lock table "public.t" on side 2 within 100 ms
                    detail: Process %s holds an ACCESS EXCLUSIVE lock on it.
                    hint: Try again later, or raise --lock-timeout.""".formatted(holder));
        }
    }

    @Test
    void maxActiveHoldsEvenWhenTheMonitorsConnectionIsLost() {
        Running run;
        Holding busy = busy(sides.side1());
        try (busy) {
            run = new Running(request(sides, "--all", "--max-active", "2"));
            run.awaitNotice("busy backends, more than --max-active allows");
            String ours = " FROM pg_stat_activity WHERE application_name = 'pgcmp' AND datname = current_database()";
            String killed = sides.side1().value("SELECT now(), count(pg_terminate_backend(pid))" + ours);
            sides.side1()
                    .awaitTrue(
                            "SELECT backend_start > '" + killed + "' AND query_start > backend_start + '0.3 s'" + ours);
            assertThat(run.isDone()).isFalse();
        }
        assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
    }

    @Test
    void aRunThatIsHeldForLongLetsGoOfItsSnapshot() {
        Holding gate = Running.gate(sides.side2());
        Running run = Running.atGate(
                request(sides, "--rows", "10", "--max-active", "2", "--max-snapshot", "100ms"), sides.side2());
        Holding busy = busy(sides.side1().server().database("postgres"));
        try (busy) {
            try (gate) {
                run.awaitNotice("waiting");
            }
            run.awaitNotice("let go of a snapshot");
            sides.side1().awaitTrue("SELECT count(*) = 0 FROM pg_locks WHERE relation = 't'::regclass");
        }
        assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
    }

    @Test
    void maxLagHoldsUntilSide2HasCaughtUp() {
        sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribeWith("copy_data = false", "pub");
        Running run;
        Holding stall = Holding.lock(sides.side2(), "t", "SHARE");
        try (stall) {
            sides.side1()
                    .execute(
                            "DELETE FROM t WHERE id = 1; SELECT pg_logical_emit_message(true, 'pad', repeat('x', 2 << 20))");
            run = new Running(request(sides, "--all", "--max-lag", "1MB", "--settle", "0s"));
            run.awaitNotice("behind, more than --max-lag allows");
        }
        assertThat(run.outcome().counts().rows2()).isEqualTo(99);
    }

    @ParameterizedTest
    @ValueSource(strings = {"digest", "blocks"})
    void maxRateIsNotExceeded(String method) {
        sides.both("INSERT INTO t SELECT i, i FROM generate_series(101, 120000) i; ANALYZE t");
        long bytes = Long.parseLong(sides.side1().value("SELECT pg_relation_size('t')"));
        Outcome outcome = compare(sides, "--all", "--method", method, "--max-rate", "4MB/s");
        assertThat(outcome.status()).isEqualTo(Status.MATCH);
        // A slow machine can only make it take longer.
        assertThat(outcome.tables().get(0).elapsed()).isGreaterThan(Duration.ofMillis((900 * bytes) >> 22));
    }

    @Test
    void aServerShortOfConnectionsGetsFewerWorkersAndKeepsOneFree() {
        try (Server small = Server.start("max_connections=9", "superuser_reserved_connections=2");
                Sides both = Sides.create(small, small)) {
            both.side1().execute("CREATE ROLE reader LOGIN");
            Request request = manyTables(both, "reader");
            Running run;
            Holding gate = Running.gate(both.side1());
            try (gate) {
                run = new Running(request);
                both.side1().awaitTrue("SELECT min(query_start) < now() - interval '1.2 s'" + Running.AT_GATE);
                // Of seven, the gate has one; a third pair would take the last.
                assertThat(both.side1().value("SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader'"))
                        .isIn("2", "4");
            }
            assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
            assertThat(small.log()).doesNotContain("remaining connection slots");
        }
    }

    @Test
    void workersTakeTurnsWhenConnectionsRunOutLater() {
        String role = "turns_" + sides.side1().name();
        sides.both("CREATE ROLE " + role + " LOGIN");
        Running run;
        Holding busy = busy(sides.side1());
        try (busy) {
            run = new Running(with(manyTables(sides, role), "--max-active", "2"));
            run.awaitNotice("waiting");
            sides.side2().execute("ALTER ROLE " + role + " CONNECTION LIMIT 1");
        }
        assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
        assertThat(sides.side2().server().log()).contains("too many connections for role \"" + role);
    }

    private static Request manyTables(Sides sides, String role) {
        for (int i = 0; i < 8; i++) {
            sides.both("CREATE TABLE m%d AS SELECT 1 AS id; GRANT SELECT ON m%1$d TO %s".formatted(i, role));
        }
        Request request = Request.of(sides.side1().dsn(role), sides.side2().dsn(role));
        return with(
                request,
                "--table",
                "m*",
                "--jobs",
                "8",
                "--min-jobs",
                "8",
                "--method",
                "blocks",
                "--filter",
                Running.GATED);
    }

    /** Keeps three backends at work: more than the tests' own queries can add up to. */
    private static Holding busy(Database database) {
        Holding gate = Running.gate(database);
        for (int i = 0; i < 3; i++) {
            new Thread(() -> database.execute("SELECT " + Running.GATED)).start();
        }
        database.awaitTrue("SELECT count(*) = 3" + Running.AT_GATE);
        return gate;
    }
}
