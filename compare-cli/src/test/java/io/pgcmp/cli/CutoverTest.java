package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.PgBouncer;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;

/** The checks that {@code cutover} makes inside the write freeze. */
class CutoverTest {
    @AutoClose
    private static Server server1;

    private final Sides sides = Sides.create(server1, Server.shared(2));
    private Cutover cutover;

    /** A test locks a catalog. After autovacuum has visited any other, each login would wait for that lock. */
    @BeforeAll
    static void startSide1() {
        server1 = Server.start(Server.shared(1).majorVersion(), "autovacuum=off");
    }

    @BeforeEach
    void subscribe(@TempDir Path directory) {
        cutover = new Cutover(sides, directory);
        sides.both("""
                CREATE TABLE t (id int PRIMARY KEY, note text); CREATE SEQUENCE s; CREATE TABLE scratch (id int);
                CREATE TABLE gone (id int PRIMARY KEY); CREATE TABLE updated (id int PRIMARY KEY)""");
        sides.side1().execute("""
                INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO gone VALUES (1); INSERT INTO updated VALUES (1);
                CREATE PUBLICATION pub FOR TABLE t, gone, updated""");
        sides.subscribe("pub");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    private Cutover.Verdict run(String... options) {
        return cutover.run(
                Stream.concat(Stream.of("-T", "scratch"), Stream.of(options)).toArray(String[]::new));
    }

    @Test
    @Tag("versions")
    void rowsSequencesAndViewsAreNamed() {
        sides.both(
                "CREATE SCHEMA apart; CREATE SEQUENCE apart.s INCREMENT -1; CREATE MATERIALIZED VIEW v AS TABLE t WITH NO DATA");
        sides.side1().execute("SELECT setval('apart.s', -500); REFRESH MATERIALIZED VIEW v");
        sides.side2().execute("UPDATE t SET id = 7 WHERE id = 2");
        Cutover.Verdict verdict = run().is("no-go")
                .has(
                        "blocker",
                        "public.t: it differs in 2 rows",
                        "sequence apart.s: behind",
                        "public.v: it is not populated");
        assertThat(verdict.outcome().out()).contains("id=7");
        cutover.remedy(verdict, "blocker");

        String before = sides.side1().value("SELECT pg_current_wal_flush_lsn()");
        Cutover.Verdict go = run().is("go");
        String lsn = go.summary().at("/cutover/lsn").asText();
        assertThat(sides.side1()
                        .isTrue("SELECT '" + lsn + "'::pg_lsn BETWEEN '" + before
                                + "' AND pg_current_wal_insert_lsn()"))
                .isTrue();
        assertThat(go.summary().at("/cutover/checks").findValuesAsText("status"))
                .hasSize(9)
                .containsOnly("match");
    }

    @Test
    void largeObjectsMustBeCopied() {
        sides.side1().execute("SELECT lo_from_bytea(4711, 'x')");
        Cutover.Verdict verdict =
                cutover.rehearse("-T", "scratch").is("no-go").has("blocker", "large objects are not replicated");
        if (sides.side1().server().tool("pg_dump").isPresent()) {
            cutover.remedy(verdict, "blocker");
        } else {
            sides.side2().execute("SELECT lo_from_bytea(4711, 'x')");
        }
        // Written to once they have been compared.
        runInterrupted(() -> sides.side1().execute("SELECT lo_put(4711, 0, 'y')"))
                .is("no-go")
                .has("blocker", "large_object 4711: the contents differ");
    }

    @Test
    @Tag("versions")
    void openAndPreparedTransactionsThatHaveWrittenAreNamed() throws SQLException {
        String gid = "it's " + sides.side1().name();
        sides.side1().execute("BEGIN; DELETE FROM gone; PREPARE TRANSACTION '" + gid.replace("'", "''") + "'");
        sides.both("SELECT lo_create(4711)");
        try (Connection writer = Cutover.begin(sides.side1(), "UPDATE t SET note = 'late'");
                Connection remover = Cutover.begin(sides.side1(), "SELECT lo_unlink(4711)");
                Connection creator = Cutover.begin(sides.side1(), "CREATE TABLE newer AS SELECT 1");
                Connection bystander = Cutover.begin(
                        sides.side1(), "TABLE t; INSERT INTO scratch VALUES (1); CREATE TEMP TABLE mine AS SELECT 1")) {
            Cutover.Verdict verdict = run().is("no-go")
                    .has(
                            "blocker",
                            "process " + pid(writer)
                                    + ": has written to public.t on side 1 .*role postgres, application fixture",
                            "process " + pid(creator) + ": has written to a new table",
                            "process " + pid(remover) + ": has written to .* a large object",
                            "prepared transaction .*: has written to public.gone");
            cutover.remedy(verdict, "blocker");
            sides.side1()
                    .awaitTrue("SELECT count(*) = 0 FROM pg_locks WHERE pid IN (" + pid(writer) + ", " + pid(remover)
                            + ", " + pid(creator) + ")");
            run().is("go");
            assertThat(bystander.isValid(0)).isTrue();
        }
    }

    @Test
    void anOpenTruncateIsNamedAndNotWaitedFor() throws SQLException {
        try (Connection writer = Cutover.begin(sides.side1(), "TRUNCATE t")) {
            Cutover.Verdict verdict =
                    run().is("no-go").has("blocker", "process " + pid(writer) + ": has written to public.t");
            assertThat(verdict.check("definitions")).isEqualTo("inconclusive");
        }
    }

    @Test
    void aWatchersProofStandsInForTheRowsAndShowsEveryWrite() throws InterruptedException {
        Path state = cutover.directory().resolve("state");
        Thread watcher =
                new Thread(() -> cutover.pgcmp("postgres", List.of("watch", "--subscription=sub", "--state=" + state)));
        watcher.start();
        try {
            String option = "--state=" + state;
            Await.until(
                    "the watcher has proven all",
                    () -> cutover.rehearse("-T", "scratch", option).findings("warning").stream()
                            .noneMatch(each -> each.contains("the final check")));
            assertThat(run(option).is("go").outcome().out()).contains("3 proven by the watcher");

            // No scan could see this one.
            runInterrupted(
                            () -> sides.side1().execute("INSERT INTO t VALUES (3, 'c'); DELETE FROM t WHERE id = 3"),
                            option)
                    .is("no-go")
                    .includes("blocker", "public.t: it was written to on side 1");
        } finally {
            watcher.interrupt();
            watcher.join();
        }
    }

    /** None of these writes leaves the sides unequal for a comparison that has already read the tables. */
    @Test
    @Tag("versions")
    void writesAfterTheRowsWereComparedAreNoticed() {
        Cutover.Verdict verdict = runInterrupted(() -> {
            sides.side1().execute("DELETE FROM gone; UPDATE updated SET id = id");
            sides.side2().execute("UPDATE t SET note = 'mine'");
        });
        verdict.is("no-go")
                .includes(
                        "blocker",
                        "public.gone: it was written to on side 1",
                        "public.updated: it was written to on side 1",
                        "public.t: it was written to on side 2");
        assertThat(verdict.check("rows")).isEqualTo("match");
        assertThat(verdict.findings("blocker"))
                .noneMatch(each -> each.contains("public.t: it was written to on side 1"));
    }

    @Test
    void ddlAfterTheDefinitionsWereComparedIsNoticed() {
        runInterrupted(() -> sides.side2().execute("ALTER TABLE t ALTER note SET DEFAULT 'x'"))
                .is("no-go")
                .has("blocker", "DDL.* side 2");
    }

    @Test
    void ddlWhileThePlanIsMadeIsNoticed() throws SQLException {
        try (Connection lock =
                Cutover.begin(sides.side1(), "LOCK pg_publication_rel; ALTER TABLE t ADD added int DEFAULT 1")) {
            CompletableFuture<Cutover.Verdict> verdict = start();
            awaitLock(verdict, sides.side1(), "pg_publication_rel");
            sides.side2().execute("ALTER TABLE t ADD added int DEFAULT 2; ALTER TABLE t ALTER added SET DEFAULT 1");
            lock.commit();
            verdict.join().is("no-go").includes("blocker", "DDL.* side 1");
        }
    }

    /** A truncated table looks empty to the held snapshot too. */
    @Test
    void aTruncateWhileRowVersionsAreScannedIsNoticed() throws SQLException {
        CompletableFuture<Cutover.Verdict> verdict;
        try (Connection sequence = Cutover.begin(sides.side2(), "DROP SEQUENCE s")) {
            verdict = start();
            awaitLock(verdict, sides.side2(), "s");
            sides.both("INSERT INTO scratch VALUES (1)");
            try (Connection index = Cutover.begin(sides.side1(), "ALTER INDEX t_pkey SET TABLESPACE pg_default")) {
                sequence.rollback();
                awaitLock(verdict, sides.side1(), "t_pkey");
                sides.side2().execute("TRUNCATE t");
                sides.side1().execute("SELECT nextval('s')");
                index.rollback();
            }
        }
        verdict.join().is("no-go").has("blocker", "TRUNCATE.* side 2", "sequence public.s: behind");
    }

    @Test
    void writesElsewhereAreNoHindrance() {
        runInterrupted(
                        () -> sides.both(
                                "INSERT INTO scratch VALUES (1); CREATE TEMP TABLE mine AS TABLE t; VACUUM (FREEZE, ANALYZE) t"))
                .is("go");
    }

    /** With the smallest pool that the manual allows. */
    @Test
    void aHeldSnapshotIsFoundThroughATransactionPooler() {
        Optional<PgBouncer> started = PgBouncer.start(sides.side1().server(), "default_pool_size = 3");
        assumeTrue(started.isPresent(), "PgBouncer is not installed");
        try (PgBouncer pooler = started.get()) {
            runInterrupted(
                            () -> sides.side1().execute("UPDATE updated SET id = id"),
                            "-j1",
                            "--dsn1=" + pooler.dsn(sides.side1()))
                    .is("no-go")
                    .includes("blocker", "public.updated: it was written to on side 1");
        }
    }

    /** The rows are equal all the while, but side 2 has yet to apply an insert and its delete. */
    @Test
    void side2MustHaveAppliedEverything() throws SQLException {
        try (Connection lock = Cutover.begin(sides.side2(), "LOCK t IN SHARE MODE")) {
            sides.side1().execute("INSERT INTO t VALUES (3, 'c'); DELETE FROM t WHERE id = 3");
            cutover.rehearse("-T", "scratch").is("ready").includes("warning", "subscription sub: side 2 lags");
            Cutover.Verdict late = cutover.run("-T", "scratch", "--timeout=2500ms")
                    .is("not proven")
                    .includes("undecided", "--timeout|in time");
            assertThat(late.check("applied")).isEqualTo("inconclusive");
            lock.rollback();
        }
        run().is("go");
    }

    @Test
    void aMarginKeepsSequencesAheadUntilTheFreeze() {
        sides.both("CREATE SEQUENCE down INCREMENT -10; CREATE SEQUENCE ahead; CREATE SEQUENCE short MAXVALUE 50");
        sides.side1().execute("SELECT setval('s', 500), setval('down', -501)");
        sides.side2().execute("SELECT setval('ahead', 9000); DELETE FROM t");
        Outcome outcome = cutover.pgcmp(
                "postgres",
                List.of(
                        "repair",
                        "--sequences",
                        "--sequence-margin=100",
                        "--apply",
                        "--journal=" + cutover.directory().resolve("journal")));
        assertThat(outcome.exit()).isEqualTo(1);
        assertThat(outcome.out()).contains("public.short", "plus the margin is outside");
        assertThat(
                        sides.side2()
                                .rows(
                                        "SELECT nextval('s'), nextval('down'), nextval('ahead'), nextval('short'), (SELECT count(*) FROM t)"))
                .containsExactly(List.of("601", "-1511", "9001", "1", "0"));
        assertThat(cutover.pgcmp("postgres", List.of("repair", "--all", "--sequence-margin=100", "--apply"))
                        .failure())
                .contains("needs --sequences");
    }

    /** Does something between the comparison of the rows and the end, while the run waits for a sequence. */
    private Cutover.Verdict runInterrupted(Runnable meanwhile, String... options) {
        return Unchecked.get(() -> {
            try (Connection lock = Cutover.begin(sides.side2(), "DROP SEQUENCE s")) {
                CompletableFuture<Cutover.Verdict> verdict = start(options);
                awaitLock(verdict, sides.side2(), "s");
                meanwhile.run();
                lock.rollback();
                return verdict.join();
            }
        });
    }

    private CompletableFuture<Cutover.Verdict> start(String... options) {
        return CompletableFuture.supplyAsync(() -> run(options), work -> new Thread(work).start());
    }

    private static void awaitLock(CompletableFuture<?> run, Database side, String relation) {
        Await.until(
                "the run waits for " + relation,
                () -> run.isDone()
                        || side.isTrue("SELECT true FROM pg_locks WHERE relation = '" + relation
                                + "'::regclass AND NOT granted"));
    }

    private static int pid(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class).getBackendPID();
    }
}
