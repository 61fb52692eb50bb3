package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a repair refuses, and what its guards keep it from overwriting. */
class SafetyTest extends WithSides {
    @Test
    void extraRowsStayWithoutDelete() {
        Repairing.Done done = pair.given(TABLE, DRIFT).apply(pair.request().without(RepairOptions.DELETE));
        assertThat(done.written()).isEqualTo(new Written(1, 1, 0));
        assertThat(done.remaining().differences()).containsExactly("public.t extra [99] null [extra]");
        assertThat(done.remaining().notes().toString()).contains("--delete");
    }

    @ParameterizedTest
    @ValueSource(strings = {"insert, update, delete", "insert, update, truncate"})
    void extraRowsStayWhereThePublicationLeavesOutRemovals(String publish) {
        pair.given(TABLE, "DELETE FROM t");
        sides.side1().execute("CREATE PUBLICATION p FOR TABLE t WITH (publish = '" + publish + "')");
        sides.subscribe("p");
        sides.side2().execute(DRIFT);
        assertThat(pair.apply().written()).isEqualTo(new Written(1, 1, 0));
        assertThat(pair.apply("--as-is").remaining().notes().toString()).contains("the publication leaves out");
        assertThat(pair.side2()).contains("t (99,extra)");
    }

    @Test
    void extraRowsStayWhereAnotherPublisherFeedsTheTable() {
        pair.given(TABLE, DRIFT);
        try (Database other = Server.shared(1).createDatabase()) {
            other.execute("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE PUBLICATION p FOR TABLE t");
            new Sides(other, sides.side2()).subscribe("p");
            assertThat(pair.apply("--settle", "200ms").remaining().errors().toString())
                    .contains("cannot be tied");
            assertThat(pair.apply("--as-is").remaining().notes().toString()).contains("another subscription");
            assertThat(pair.side2()).contains("t (99,extra)");
            sides.side2().execute("DROP SUBSCRIPTION sub");
        }
    }

    @Test
    void swappedSidesAreRefused() {
        pair.given(TABLE, "DELETE FROM t");
        sides.side1().execute("CREATE PUBLICATION p FOR TABLE t");
        sides.subscribe("p");
        Request swapped = pair.request()
                .with(Options.DSN1, sides.side2().dsn())
                .with(Options.DSN2, sides.side1().dsn());
        assertThatThrownBy(() -> pair.apply(swapped)).hasMessageContaining("side 1 subscribes to table");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aPublishedTableIsAnnounced() {
        pair.given(TABLE, DRIFT + "CREATE PUBLICATION onward FOR TABLE t").apply();
        assertThat(pair.notices.toString()).contains("is published on side 2 (onward)");
    }

    @Test
    void anOrdinaryRoleRepairsOnlyWhereNothingWouldFire() {
        pair.given(
                TABLE + "CREATE TABLE child (t int REFERENCES t); CREATE TABLE plain (v int)",
                DRIFT + "INSERT INTO plain VALUES (1)");
        Repairing.Done done = pair.apply(asWriter());
        assertThat(done.written()).isEqualTo(new Written(0, 0, 1));
        assertThat(done.remaining().errors())
                .singleElement()
                .asString()
                .contains("public.t", "session_replication_role");
    }

    @Test
    void viewsAndLargeObjectsAreRefused() {
        sides.side1().execute("CREATE TABLE t AS SELECT 1 AS v; SELECT lo_from_bytea(7, 'x')");
        sides.side2().execute("CREATE VIEW t AS SELECT 2 AS v");
        assertThat(pair.apply("--table", "t", "--large-objects")
                        .remaining()
                        .errors()
                        .toString())
                .contains("large objects cannot be repaired", "is not a table on side 2");
    }

    @Test
    void theScriptSparesNewerRowsAndOtherServers() throws IOException {
        Path script = pair.given(TABLE, DRIFT + "UPDATE t SET v = '' WHERE id = 3")
                .script(pair.request())
                .file();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(script)))
                .isEqualTo("rw-------");
        assertThat(Repairing.psql(sides.side1(), script))
                .contains("another server")
                .endsWith("exit 3");
        sides.side2().execute("UPDATE t SET v = 'newer' WHERE id IN (1, 99); INSERT INTO t VALUES (2, 'newer')");
        assertThat(Repairing.psql(sides.side2(), script)).isEqualTo("0|1\n1|1\n0|1\n");
        assertThat(pair.side2()).contains("t (1,newer)", "t (2,newer)", "t (3,v3)", "t (99,newer)");
    }

    @Test
    void aLockedRowIsLeftAndTheRestMended() {
        pair.given(TABLE, DRIFT);
        Holding holding = Holding.open(sides.side2(), "SELECT FROM t WHERE id = 1 FOR UPDATE");
        try (holding) {
            Repairing.Done done = pair.apply("--lock-timeout", "300ms");
            assertThat(done.written()).isEqualTo(new Written(1, 0, 1));
            assertThat(done.remaining().notes().toString()).contains("has the row locked");
        }
    }

    /** The lock holds the batch between its reads and its writes. */
    @Test
    void rowsThatMoveBeforeTheBatchCommitsAreReadAgain() {
        pair.given(TABLE, DRIFT + "UPDATE t SET v = '' WHERE id = 3");
        CompletableFuture<Repairing.Done> repair;
        Holding holding = Holding.lock(sides.side2(), "t", "SHARE");
        try (holding) {
            repair = CompletableFuture.supplyAsync(pair::apply, work -> new Thread(work).start());
            sides.side2().awaitTrue("SELECT true FROM pg_locks WHERE relation = 't'::regclass AND NOT granted");
            sides.side1()
                    .execute(
                            "DELETE FROM t WHERE id = 2; UPDATE t SET v = 'newer' WHERE id = 1; INSERT INTO t VALUES (99, 'extra')");
        }
        assertThat(repair.join().written()).isEqualTo(new Written(0, 2, 0));
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--all", "--all --keys-only"})
    void fromReadsTheListedRowsAfresh(String arguments) {
        pair.given(TABLE, DRIFT);
        Path diff = diff(arguments.split(" ", -1));
        sides.side1().execute("UPDATE t SET v = 'newer' WHERE id IN (1, 5); DELETE FROM t WHERE id = 2");
        Repairing.Done done = pair.apply(from(diff).without(Options.ALL));
        assertThat(done.written()).isEqualTo(new Written(0, 1, 1));
        assertThat(done.remaining().status()).isEqualTo(Status.MATCH);
        assertThat(pair.side2()).contains("t (1,newer)", "t (5,v5)").hasSize(9);
    }

    @Test
    void fromRefusesAFileThatDoesNotFit() throws IOException {
        List<String> before = pair.given(TABLE, DRIFT).side2();
        Path diff = diff("--all");
        Path cut = Files.write(pair.newFile(), Files.readAllLines(diff).subList(0, 3));
        assertThatThrownBy(() -> pair.apply(from(cut))).hasMessageContaining("cut off");
        assertThatThrownBy(() -> pair.run(from(diff).with(Options.OUT, diff.toString())))
                .hasMessageContaining("overwrite");
        try (Repairing other = new Repairing(Sides.create(), directory)) {
            other.given(TABLE, DRIFT);
            assertThatThrownBy(() -> other.apply(other.request().with(RepairOptions.FROM, diff.toString())))
                    .hasMessageContaining("comes from other servers");
        }
        assertThat(pair.apply(from(diff("--all", "--key", "v")))
                        .remaining()
                        .errors()
                        .toString())
                .contains("compared otherwise");
        assertThat(pair.side2()).isEqualTo(before);
    }

    @Test
    void fromRefusesAFileWhoseKeysWereAltered() throws IOException {
        List<String> before = pair.given(TABLE, DRIFT).side2();
        Path diff = diff("--all");
        Files.writeString(diff, Files.readString(diff).replace("{\"id\":\"99\"}", "{\"id\":\"98\"}"));
        assertThatThrownBy(() -> pair.apply(from(diff))).hasMessageContaining("was altered");
        assertThat(pair.side2()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ADD UNIQUE (v)", "DROP CONSTRAINT t_pkey"})
    void fromMendsExchangedValuesAndTablesWithoutAKey(String change) {
        pair.given(TABLE, "UPDATE t SET v = 'v' || 11 - id");
        sides.both("ALTER TABLE t " + change);
        Repairing.Done done = pair.apply(from(diff("--all")).with(Options.ROWS, "3"));
        assertThat(done.remaining().status()).isEqualTo(Status.MATCH);
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    @Test
    void fromMendsOnlyTheTableThatWasCompared() {
        pair.given(TABLE, DRIFT + "CREATE TABLE u AS TABLE t");
        Request from = from(diff("--table", "t", "--table2", "u")).without(Options.ALL);
        assertThat(pair.apply(from).remaining().errors().toString()).contains("Give --table2 public.u,");
        assertThat(pair.apply(from.with(Options.TABLE2, "u")).written()).isEqualTo(new Written(1, 1, 1));
        assertThat(pair.side2()).contains("t (1,drift)", "u (1,v1)");
    }

    @Test
    void fromSaysNothingOfWhatItDidNotLookAt() {
        pair.given(TABLE, DRIFT);
        Request from = from(diff("--all"));
        assertThatThrownBy(() ->
                        pair.apply(from.with(Options.METRICS, pair.newFile().toString())))
                .hasMessageContaining("--metrics cannot");
        assertThat(pair.apply(from.with(Options.SEQUENCES)).remaining().errors().toString())
                .contains("pg_sequences\" is not in diff file");
    }

    @Test
    void keysOnlyKeepsValuesOutOfErrorsAndScripts() {
        pair.given(TABLE, DRIFT);
        Request request = from(diff("--all")).with(Options.KEYS_ONLY);
        assertThatThrownBy(() -> pair.script(request)).hasMessageContaining("needs --apply");
        assertThat(pair.apply(request.with(Options.FILTER, "v::int > 0"))
                        .remaining()
                        .errors()
                        .toString())
                .contains("SQLSTATE 22P02")
                .doesNotContain("invalid input");
    }

    @Test
    void theScriptStopsOnSide1WhenSide2IsItsClone() {
        try (Server original = Server.start()) {
            Database side1 = original.createDatabase();
            side1.execute(TABLE);
            try (Server clone = original.startStandby()) {
                Database side2 = clone.database(side1.name());
                assertThat(side2.isTrue("SELECT pg_promote()")).isTrue();
                side2.execute(DRIFT);
                Repairing twins = new Repairing(new Sides(side1, side2), directory);
                Path script = twins.script(twins.request()).file();
                assertThat(Repairing.psql(side1, script)).contains("another server");
                assertThat(Repairing.psql(side2, script)).doesNotContain("exit ");
                assertThat(twins.side2()).isEqualTo(Repairing.contents(side1));
            }
        }
    }

    private Request from(Path diff) {
        return pair.request().with(RepairOptions.FROM, diff.toString());
    }

    private Path diff(String... arguments) {
        Path file = pair.newFile();
        Request request =
                Comparing.with(Comparing.request(sides, arguments), "--format", "jsonl", "--out", file.toString());
        Pgcmp.compareAndReport(request, Listener.NONE, OutputStream.nullOutputStream())
                .close();
        return file;
    }
}
