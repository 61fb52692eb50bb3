package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Side 2 lacks a row, and side 1 gives it another key just after its own snapshot. The apply worker skips that. */
@Tag("versions")
class LostRowTest {
    private static final String KEYED = "CREATE TABLE t (id int PRIMARY KEY, v text)";
    private static final String KEYLESS = "CREATE TABLE t (id int, v text); ALTER TABLE t REPLICA IDENTITY FULL";
    private static final String PARTITIONED = """
            CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
            CREATE TABLE "Low" PARTITION OF t FOR VALUES FROM (0) TO (10);
            CREATE TABLE high PARTITION OF t DEFAULT""";

    private static final String LOSE = "DELETE FROM t WHERE id = 3";
    private static final String MOVE = "UPDATE t SET id = 4 WHERE id = 3";
    private static final String MOVED = "public.t missing [4] [c] null";

    private final Sides sides = Sides.create();

    @AfterEach
    void drop() {
        sides.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {KEYED, PARTITIONED})
    void itIsFoundUnderItsNewKey(String table) {
        subscribe(sides, table, "", LOSE);
        assertThat(between(MOVE).differences()).containsExactly(MOVED);
    }

    /** Its subtransaction has an ID below the snapshot's end that the snapshot does not list. */
    @Test
    void itIsFoundThoughItsWriterBeganBeforeTheSnapshot() {
        subscribe(sides, KEYED + "; CREATE TABLE other ()", "", LOSE);
        sides.side1().execute("BEGIN; SAVEPOINT part; " + MOVE + "; RELEASE part; PREPARE TRANSACTION 'early'");
        sides.side1().execute("INSERT INTO other DEFAULT VALUES");
        assertThat(duringTheScan("COMMIT PREPARED 'early'").differences()).containsExactly(MOVED);
    }

    @Test
    void itIsFoundThoughAnotherRowTakesItsOldKey() {
        subscribe(sides, KEYED, "", LOSE);
        assertThat(duringTheScan(MOVE + "; INSERT INTO t VALUES (3, 'c')").differences())
                .containsExactly(MOVED);
    }

    @ParameterizedTest
    @ValueSource(strings = {KEYED, KEYLESS})
    void itDoesNotPassForAnEqualRowThatSide2HasYetToDelete(String table) {
        subscribe(sides, table, "", LOSE);
        Holding lag = Holding.lock(sides.side2(), "t", "SHARE");
        try (lag) {
            String takeOver = "DELETE FROM t WHERE id = 2; UPDATE t SET id = 2, v = 'b' WHERE id = 3";
            assertThat(duringTheScan(takeOver, "--settle", "300ms").status()).isEqualTo(Status.INCONCLUSIVE);
        }
    }

    /** The filter holds side 1's scan, so both snapshots show the table as it was before. */
    private Outcome duringTheScan(String change, String... options) {
        CompletableFuture<Outcome> run;
        Holding gate = Holding.open(sides.side1(), "SELECT pg_advisory_xact_lock(1)");
        try (gate) {
            run = start(Comparing.with(
                    Comparing.request(sides, options),
                    "--table",
                    "t",
                    "--filter",
                    "(SELECT true FROM pg_advisory_xact_lock_shared(1))"));

            sides.side1().awaitTrue("SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
            sides.side1().execute(change);
        }
        return run.join();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DELETE FROM t WHERE id = 3           | UPDATE t SET v = 'z' WHERE id = 3           | missing [3, z] [3, z] null |
            DELETE FROM t WHERE id = 3           | UPDATE t SET id = 2, v = 'b' WHERE id = 3   | missing [2, b] [2, b] null |
            UPDATE t SET v = 'own' WHERE id = 3  | UPDATE t SET v = 'z' WHERE id = 3           | missing [3, z] [3, z] null | extra [3, own] null [3, own]
            """)
    void withoutAKeyAnyUpdateMovesIt(String drift, String change, String missing, String extra) {
        subscribe(sides, KEYLESS, "", drift);
        assertThat(between(change).differences())
                .map(line -> line.replace("public.t ", ""))
                .containsExactlyInAnyOrder(extra == null ? new String[] {missing} : new String[] {missing, extra});
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | 2 | extra [3, c] null [3, c]
            2 | 1 | missing [3, c] [3, c] null
            """)
    void aCountOfCopiesThatFallsOnBothSidesStillDiffers(int copies1, int copies2, String difference) {
        String twin = "INSERT INTO t VALUES (3, 'c')";
        subscribe(sides, KEYLESS, "", copies2 > 1 ? twin : "SELECT");
        if (copies1 > 1) {
            sides.side1().execute(twin);
            sides.awaitApplied();
            sides.side2().execute(LOSE + "; " + twin);
        }
        CompletableFuture<Outcome> run;
        Holding lag = Holding.lock(sides.side2(), "t", "SHARE");
        try (lag) {
            sides.side1().execute("UPDATE t SET v = v WHERE id = 1");
            run = start(Comparing.request(sides, "--table", "t"));
            // Settling is under way once the same backend has run for longer than a scan of four rows can take.
            sides.side2().awaitTrue("""
                    SELECT bool_or(query_start > backend_start + '1.5 s') FROM pg_stat_activity
                    WHERE application_name = 'pgcmp' AND datname = current_database()""");
            sides.side1().execute("UPDATE t SET v = 'z' WHERE ctid = (SELECT min(ctid) FROM t WHERE id = 3)");
        }
        assertThat(run.join().differences()).containsExactly("public.t " + difference);
    }

    @Test
    void itIsFoundWhateverItsColumnsAreCalledAndHold() {
        sides.both(KEYLESS + "; ALTER TABLE t ADD hash bool, ADD copies int[], ADD tid float8, ADD place jsonb");
        sides.side2().execute("ALTER TABLE t ALTER tid TYPE numeric, ALTER copies TYPE text");
        subscribe(sides, "SELECT", "", LOSE);
        assertThat(between("UPDATE t SET hash = true, copies = '{1}', tid = 1.5, place = '[]'")
                        .differences())
                .singleElement()
                .asString()
                .startsWith("public.t missing [3, c, t, {1}, 1.5, []]");
    }

    @Test
    void aValueThatTheUpdateDoesNotSendStaysWrongUnderTheNewKey() {
        subscribe(sides, KEYED + "; ALTER TABLE t ALTER v SET STORAGE EXTERNAL", "", "SELECT");
        sides.side1().execute("UPDATE t SET v = repeat('c', 9000) WHERE id = 3");
        sides.awaitApplied();
        sides.side2().execute("UPDATE t SET v = 'own' WHERE id = 3");
        assertThat(between(MOVE).differences()).singleElement().asString().startsWith("public.t changed [4]");
    }

    @ParameterizedTest
    @ValueSource(strings = {LOSE, "UPDATE t SET id = 20 WHERE id = 3", MOVE + "; DELETE FROM t WHERE id = 4"})
    void aDeleteOrAMoveToAnotherPartitionMendsIt(String change) {
        subscribe(sides, PARTITIONED, "", LOSE);
        assertThat(between(change).status()).isEqualTo(Status.MATCH);
    }

    @Test
    void itCountsForAsLongAsItStaysInTheRowFilter() {
        Assumptions.assumeTrue(sides.side1().server().majorVersion() >= 15);
        subscribe(sides, KEYED, "WHERE (id < 10)", LOSE);
        assertThat(between(MOVE).differences()).containsExactly(MOVED);
        assertThat(between("UPDATE t SET id = 20 WHERE id = 4").status()).isEqualTo(Status.MATCH);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT", "SELECT (id, v)"})
    void aRoleThatCannotFollowRowsComparesAgain(String privilege) {
        subscribe(sides, PARTITIONED, "", LOSE);
        String role = "loser_" + sides.side1().name();
        sides.both("CREATE ROLE %s LOGIN; GRANT %s ON t TO %1$s".formatted(role, privilege));
        Request request = Request.of(sides.side1().dsn(role), sides.side2().dsn(role));
        assertThat(between(Comparing.with(request, "--table", "t"), sides.side2(), sides, MOVE)
                        .differences())
                .containsExactly(MOVED);
    }

    @Test
    void aViewIsComparedAgain() {
        subscribe(sides, KEYED + "; CREATE VIEW shown AS TABLE t", "", LOSE);
        Request request = Comparing.request(sides, "--table", "shown", "--key", "id");
        assertThat(between(request, sides.side2(), sides, MOVE).differences())
                .containsExactly("public.shown missing [4] [c] null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"on", "off"})
    void itIsFoundFromAStandbyOfThePublisher(String feedback) {
        try (Server primary = Server.start();
                Server standby = primary.startStandby("hot_standby_feedback=" + feedback);
                Sides fed = Sides.create(primary, Server.shared(2))) {
            subscribe(fed, KEYED, "", LOSE);
            new Sides(fed.side1(), standby.database("postgres")).awaitApplied();
            Database copy = standby.database(fed.side1().name());
            Request request = Comparing.request(new Sides(copy, fed.side2()), "--table", "t");
            assertThat(between(request, fed.side2(), new Sides(fed.side1(), copy), MOVE)
                            .differences())
                    .containsExactly(MOVED);
        }
    }

    @Test
    void aRepairFromAnEarlierDiffDoesNotTakeItForMended(@TempDir Path directory) {
        subscribe(sides, KEYED, "", LOSE);
        String file = directory.resolve("diff.jsonl").toString();
        Request request = Comparing.request(sides, "--table", "t");
        Pgcmp.compareAndReport(
                        Comparing.with(request, "--format", "jsonl", "--out", file),
                        Listener.NONE,
                        OutputStream.nullOutputStream())
                .close();
        sides.side1().execute(MOVE);
        Request repair = request.with(RepairOptions.FROM, file)
                .with(RepairOptions.APPLY)
                .with(RepairOptions.JOURNAL, directory.resolve("journal").toString());
        Outcome outcome = Comparing.outcome(Pgcmp.repair(repair, Listener.NONE, OutputStream.nullOutputStream())
                .remaining());
        assertThat(outcome.differences()).containsExactly("public.t unsettled [3] [c] null");
        assertThat(outcome.notes()).anyMatch(note -> note.contains("compare the table again"));
    }

    private static void subscribe(Sides sides, String table, String filter, String drift) {
        sides.both(table);
        // 12 cannot publish a partitioned table by its name.
        String tables = filter.isEmpty() ? "ALL TABLES" : "TABLE t " + filter;
        sides.side1()
                .execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'); CREATE PUBLICATION pub FOR " + tables);
        sides.subscribe("pub");
        sides.side2().execute(drift);
    }

    private Outcome between(String change) {
        return between(Comparing.request(sides, "--table", "t"), sides.side2(), sides, change);
    }

    /**
     * Makes the change once side 1's snapshot is taken and side 2's waits for a lock.
     *
     * @param written the publisher, and the standby that stands in for it if one does
     */
    private static Outcome between(Request request, Database side2, Sides written, String change) {
        String locks =
                "SELECT count(*) > 0 FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE relation = 't'::regclass"
                        + " AND application_name = 'pgcmp' AND datname = current_database() AND granted = ";
        boolean standby = !written.side2().equals(side2);
        CompletableFuture<Outcome> run;
        Holding lock = Holding.lock(side2, "t", "ACCESS EXCLUSIVE");
        try (lock) {
            run = start(request);
            side2.awaitTrue(locks + "false");
            (standby ? written.side2() : written.side1()).awaitTrue(locks + "true");
            written.side1().execute(change);
            if (standby) {
                written.awaitApplied();
            }
        }
        assertThat(run.join().errors()).isEmpty();
        return run.join();
    }

    private static CompletableFuture<Outcome> start(Request request) {
        return CompletableFuture.supplyAsync(() -> compare(request), work -> new Thread(work).start());
    }
}
