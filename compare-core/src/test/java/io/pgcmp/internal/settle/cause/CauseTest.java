package io.pgcmp.internal.settle.cause;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.Display;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.Transaction;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * One subscription with a table for each history, between servers that keep commit timestamps. The tests that destroy
 * evidence come last.
 */
@Tag("versions")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CauseTest {
    private static final String TRACKING = "track_commit_timestamp=on";
    private static final int DESTROYS_EVIDENCE = Integer.MAX_VALUE - 10;
    private static final List<String> TABLES = List.of(
            "altered", "conflict", "inserted", "local", "repaired", "rewritten1", "rewritten2", "shared", "skipped");

    private static final List<String> EXPECTED = List.of(
            "altered 1 changed null",
            "conflict 7 changed null",
            "conflict 8 missing not_applied",
            "inserted 7 missing null",
            "inserted 8 missing not_applied",
            "keyless 9 extra written_on_side2",
            "loaded 1 changed not_applied",
            "loaded 2 changed null",
            "loaded 3 changed written_on_side2",
            "loaded 9 extra null",
            "local 1 changed written_on_side2",
            "local 2 missing null",
            "local 3 missing null",
            "local 9 extra written_on_side2",
            "repaired 1 changed null",
            "rewritten1 1 changed null",
            "rewritten1 2 missing null",
            "rewritten2 1 changed null",
            "shared 9 extra null",
            "skipped 1 changed not_applied",
            "skipped 2 extra null",
            "skipped 4 changed not_applied",
            "skipped 5 extra null",
            "skipped 7 missing not_applied",
            "unrefreshed 1 missing not_applied",
            "unrefreshed 9 extra null");

    private static Server server1;
    private static Server server2;
    private static Sides sides;
    private static long skipped;

    @TempDir
    Path directory;

    @BeforeAll
    static void drift() {
        assumeTrue(Server.shared(2).majorVersion() >= 14, "no function gives a transaction's origin before 14");
        server1 = Server.start(Server.shared(1).majorVersion(), TRACKING, "autovacuum=off");
        server2 = Server.start(Server.shared(2).majorVersion(), TRACKING, "autovacuum=off");
        sides = Sides.create(server1, server2);
        subscribe();
        Database side1 = sides.side1();
        Database side2 = sides.side2();

        // Rows 1 to 3 come by the first copy, and these by the apply worker.
        side1.execute("INSERT INTO skipped VALUES (4, 'x'), (5, 'x')");
        sides.awaitApplied();
        side2.execute("""
                UPDATE local SET v = 'local' WHERE id = 1; DELETE FROM local WHERE id IN (2, 3);
                INSERT INTO local VALUES (9, 'local'); INSERT INTO keyless VALUES (9, 'local');
                UPDATE loaded SET v = 'local' WHERE id = 3; INSERT INTO conflict VALUES (7, 'local');
                UPDATE repaired SET v = 'x' WHERE id = 1; INSERT INTO unrefreshed VALUES (9, 'local');
                UPDATE rewritten1 SET v = 'local' WHERE id = 1; DELETE FROM rewritten1 WHERE id = 2;
                UPDATE altered SET v = 'stays' WHERE id = 1;
                SELECT pg_replication_origin_create('elsewhere'); SELECT pg_replication_origin_session_setup('elsewhere');
                INSERT INTO shared VALUES (9, 'from another publisher'); SELECT pg_replication_origin_session_reset()""");
        // An unchanged TOASTed value is not sent, so side 2's own survives an update that is applied.
        side1.execute("""
                UPDATE local SET v = 'lost' WHERE id = 3; UPDATE altered SET id = id WHERE id = 1;
                ALTER TABLE rewritten1 ALTER v TYPE text USING v || ''""");
        sides.awaitApplied();
        Causes.skip(sides, "INSERT INTO inserted VALUES (7, 'x')");
        Causes.skip(sides, "INSERT INTO inserted VALUES (8, 'x'); INSERT INTO conflict VALUES (7, 'x'), (8, 'x')");
        skipped = Causes.skip(sides, """
                UPDATE skipped SET v = 'new' WHERE id IN (1, 4); DELETE FROM skipped WHERE id IN (2, 5);
                INSERT INTO skipped VALUES (7, 'x'); UPDATE loaded SET v = 'new' WHERE id = 1;
                UPDATE repaired SET v = 'new' WHERE id = 1; UPDATE rewritten2 SET v = 'new' WHERE id = 1""");
        side2.execute(
                "ALTER TABLE rewritten2 ALTER v TYPE text USING v || ''; ALTER TABLE rewritten2 ALTER v SET NOT NULL");
        sides.both("ALTER TABLE local ADD added int");
        sides.both("CREATE ROLE auditor LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO auditor");
    }

    private static void subscribe() {
        Stream.concat(TABLES.stream(), Stream.of("loaded", "unrefreshed"))
                .forEach(table -> sides.both("CREATE TABLE " + table + " (id int PRIMARY KEY, v text)"));
        sides.both("CREATE TABLE keyless (id int, v text); ALTER TABLE altered ALTER v SET STORAGE EXTERNAL");
        TABLES.forEach(table -> sides.side1().execute("INSERT INTO " + table + " VALUES (1, 'x'), (2, 'x'), (3, 'x')"));
        sides.side1().execute("""
                UPDATE altered SET v = repeat('x', 5000) WHERE id = 1; INSERT INTO unrefreshed VALUES (1, 'x');
                CREATE PUBLICATION pub FOR TABLE keyless, %s""".formatted(String.join(", ", TABLES)));
        sides.subscribe("pub");
        sides.side2().execute("INSERT INTO loaded VALUES (1, 'x'), (2, 'loaded wrong'), (3, 'x'), (9, 'x')");
        sides.side1()
                .execute(
                        "INSERT INTO loaded VALUES (1, 'x'), (2, 'x'), (3, 'x'); ALTER PUBLICATION pub ADD TABLE loaded");
        sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION WITH (copy_data = false)");
        sides.side1().execute("ALTER PUBLICATION pub ADD TABLE unrefreshed");
    }

    @AfterAll
    static void stop() {
        Stream.of(server2, server1).filter(Objects::nonNull).forEach(Server::close);
    }

    private static Request request(String... arguments) {
        return Comparing.with(
                Request.of(sides.side1().dsn("auditor"), sides.side2().dsn("auditor")), arguments);
    }

    @Test
    void eachHistoryGetsItsCauseOrNoneWithSelectAlone() {
        assertThat(Causes.compare(request("--subscription", "sub")).lines()).isEqualTo(EXPECTED);
    }

    @Test
    void eachSideTellsItsTransaction() {
        Causes found = Causes.compare(request("--table", "skipped", "--table", "local", "--table", "shared"));
        Instant committed = Instant.parse(sides.side1()
                .value("SELECT to_char(pg_xact_commit_timestamp('" + skipped + "'), 'YYYY-MM-DD\"T\"HH24:MI:SS.USZ')"));
        String origin = sides.side2().value("SELECT 'pg_' || oid FROM pg_subscription");

        assertThat(writer(found, "skipped 4", Side.ONE))
                .isEqualTo(new Transaction(skipped, committed, server1.majorVersion() >= 14 ? true : null, null));
        assertThat(writer(found, "skipped 4", Side.TWO).origin()).isEqualTo(origin);
        assertThat(writer(found, "local 9", Side.TWO).local()).isTrue();
        assertThat(writer(found, "shared 9", Side.TWO).origin()).isEqualTo("elsewhere");
        // The origin of the first copy is gone, and "elsewhere" may have got its number.
        assertThat(writer(found, "skipped 1", Side.TWO))
                .returns(false, Transaction::local)
                .returns(null, Transaction::origin);
        assertThat(found.sums().stream().map(Display::cause).map(line -> line.replaceAll("\\d{4}-\\S+ \\S+", "T")))
                .hasSize(4)
                .startsWith("3 rows not applied on side 2, all from transaction " + skipped + " on side 1 at T UTC")
                .anyMatch(
                        line -> line.startsWith("2 rows written on side 2 by a client, a load or a repair, committed "))
                .endsWith("3 rows replicated to side 2 that side 1 has deleted or never had");
    }

    @Test
    void aFewTransactionsThatWereNotAppliedAreSummedApart() {
        assertThat(Causes.compare(request("--table", "skipped", "--table", "unrefreshed"))
                        .sums())
                .filteredOn(sum -> sum.cause() != null)
                .map(sum -> sum.tables() + " " + Objects.equals(sum.transaction(), skipped))
                .containsExactly("{public.unrefreshed=1} false", "{public.skipped=3} true");
    }

    private static Transaction writer(Causes found, String row, Side side) {
        return requireNonNull(requireNonNull(found.rows().get(row)).transaction(side));
    }

    @Test
    void asIsTellsTheSameOfTablesWithAKey() {
        assertThat(Causes.compare(request("--table", "skipped", "--table", "local", "--as-is"))
                        .lines())
                .isEqualTo(expected("local", "skipped"));
    }

    @Test
    void aStandbyOfSide1TellsTheSame() {
        try (Server standby = server1.startStandby()) {
            Database copy = standby.database(sides.side1().name());
            new Sides(sides.side1(), copy).awaitApplied();
            assertThat(Causes.compare(new Sides(copy, sides.side2()), "--table", "skipped", "--table", "local")
                            .lines())
                    .isEqualTo(expected("local", "skipped"));
        }
    }

    @Test
    void filesWithoutValuesCarryCausesThroughAMergeAndARepair() throws IOException {
        Request request = request("--table", "skipped", "--table", "local", "--keys-only", "--format", "jsonl");
        List<Path> shards = List.of(directory.resolve("0"), directory.resolve("1"));
        for (int i = 0; i < 2; i++) {
            Request shard = request.with(Options.SHARD, i + "/2")
                    .with(Options.OUT, shards.get(i).toString());
            Pgcmp.compareAndReport(shard, Listener.NONE, OutputStream.nullOutputStream())
                    .close();
        }
        Path merged = directory.resolve("merged");
        Path summary = directory.resolve("summary");
        Request outputs = Comparing.with(
                Request.EMPTY,
                "--keys-only",
                "--format",
                "jsonl",
                "--out",
                merged.toString(),
                "--summary",
                summary.toString());

        assertThat(Causes.of(Pgcmp.merge(shards, outputs, OutputStream.nullOutputStream()))
                        .lines())
                .isEqualTo(expected("local", "skipped"));
        assertThat(merged).content().contains("\"cause\":\"not_applied\",\"transaction1\":{\"id\":" + skipped + ",");
        assertThat(summary)
                .content()
                .contains("{\"cause\":\"not_applied\",\"rows\":3,\"side\":1,\"replicated\":false,\"transaction\":"
                        + skipped + ",\"first_commit\":\"");

        Request repair = Comparing.request(sides, "--table", "skipped", "--table", "local", "--out", "-")
                .with(RepairOptions.FROM, merged.toString());
        try (Repaired script = Pgcmp.repair(repair, Listener.NONE, OutputStream.nullOutputStream())) {
            assertThat(script.written()).containsOnlyKeys("public.local", "public.skipped");
        }

        Files.writeString(merged, Files.readString(merged).replace("not_applied", "written_on_side2"));
        assertThatThrownBy(() -> Pgcmp.repair(repair, Listener.NONE, OutputStream.nullOutputStream()))
                .hasMessageContaining("was altered");
    }

    @Test
    void aRowThatATriggerWroteIsNotTakenForOneFromSide1() {
        sides.side2().execute("""
                CREATE FUNCTION copy_row() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN INSERT INTO public.shared VALUES (8, NEW.v); RETURN NEW; END';
                CREATE TRIGGER copy_row BEFORE UPDATE ON inserted FOR EACH ROW EXECUTE FUNCTION copy_row();
                ALTER TABLE inserted ENABLE REPLICA TRIGGER copy_row""");
        sides.side1().execute("UPDATE inserted SET v = v WHERE id = 1");
        sides.awaitApplied();
        List<String> lines = Causes.compare(request("--table", "shared")).lines();
        sides.side2().execute("DROP FUNCTION copy_row CASCADE; DELETE FROM shared WHERE id = 8");

        assertThat(lines).containsExactly("shared 8 extra null", "shared 9 extra null");
    }

    @Test
    @Order(DESTROYS_EVIDENCE)
    void frozenRowsKeepTheirCauses() {
        sides.both("VACUUM (FREEZE) local, skipped, loaded, conflict");
        assertThat(Causes.compare(request("--subscription", "sub")).lines()).isEqualTo(EXPECTED);
    }

    /** Side 2's timestamps go once every database is frozen. */
    @Test
    @Order(DESTROYS_EVIDENCE + 1)
    void truncatedTimestampsLeaveOnlyWhatTheCatalogsShow() {
        sides.side2().execute("ALTER DATABASE template0 ALLOW_CONNECTIONS true");
        for (String database :
                List.of("template0", "template1", "postgres", sides.side2().name())) {
            server2.database(database).execute("VACUUM (FREEZE)");
        }
        Causes found = Causes.compare(request("--subscription", "sub"));
        assertThat(writer(found, "local 9", Side.TWO).committed()).isNull();
        assertThat(found.linesWithCause()).containsExactly("unrefreshed 1 missing not_applied");
    }

    @Test
    @Order(DESTROYS_EVIDENCE + 2)
    void timestampsThatWereSwitchedOnLaterTellOnlyOfLaterWrites() {
        server2.restart("track_commit_timestamp=off");
        sides.awaitApplied();
        Causes off = Causes.compare(request("--subscription", "sub"));
        assertThat(off.linesWithCause()).containsExactly("unrefreshed 1 missing not_applied");
        assertThat(off.notes()).anyMatch(note -> note.endsWith("track_commit_timestamp is off on side 2"));
        assertThat(writer(off, "local 9", Side.TWO).committed()).isNull();

        server2.restart(TRACKING);
        sides.awaitApplied();
        sides.side2().execute("INSERT INTO local VALUES (10, 'local')");
        assertThat(Causes.compare(request("--table", "local", "--table", "skipped"))
                        .linesWithCause())
                .containsExactly("local 10 extra written_on_side2");
    }

    @Test
    @Order(DESTROYS_EVIDENCE + 3)
    void side1IsDatedAfterAWraparoundWhereSide2HasAppliedARecentChange() {
        assumeTrue(server1.tool("pg_resetwal").isPresent(), "pg_resetwal is not installed");
        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side2().awaitTrue("SELECT pid IS NULL FROM pg_stat_subscription");
        server1.restartWrappedAround();
        // The WAL that the slot needs is gone.
        sides.side1().execute("SELECT pg_drop_replication_slot('" + sides.slot() + "')");
        sides.side1().execute("SELECT pg_create_logical_replication_slot('" + sides.slot() + "', 'pgoutput')");
        sides.side2().execute("ALTER SUBSCRIPTION sub ENABLE");
        sides.both("CREATE TABLE wrapped (id int PRIMARY KEY, v text); GRANT SELECT ON wrapped TO auditor");
        sides.side1().execute("INSERT INTO wrapped VALUES (1, 'x'); ALTER PUBLICATION pub ADD TABLE wrapped");
        sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION");
        sides.awaitApplied();
        sides.side1().execute("INSERT INTO wrapped VALUES (2, 'x'), (3, 'x'), (4, 'x')");
        sides.awaitApplied();
        sides.side2().execute("UPDATE wrapped SET v = 'local' WHERE id IN (3, 4)");
        Causes.skip(sides, "UPDATE wrapped SET v = 'new' WHERE id IN (1, 4)");
        Causes.skip(sides, "UPDATE wrapped SET v = 'new' WHERE id = 2; INSERT INTO wrapped VALUES (5, 'x')");

        Causes found = Causes.compare(request("--table", "wrapped"));

        assertThat(found.lines())
                .containsExactly(
                        "wrapped 1 changed null",
                        "wrapped 2 changed not_applied",
                        "wrapped 3 changed written_on_side2",
                        "wrapped 4 changed null",
                        "wrapped 5 missing not_applied");
        assertThat(writer(found, "wrapped 1", Side.ONE).committed()).isNull();
        assertThat(writer(found, "wrapped 5", Side.ONE).committed()).isNotNull();
    }

    @Test
    @Order(DESTROYS_EVIDENCE + 4)
    void anIdThatMayStandForTwoTransactionsTellsNothing() {
        assumeTrue(server2.tool("pg_resetwal").isPresent(), "pg_resetwal is not installed");
        server2.restartWrappedAround();
        sides.awaitApplied();
        sides.side2().execute("INSERT INTO local VALUES (11, 'local')");
        Causes found = Causes.compare(request("--table", "local"));
        assertThat(found.lines()).contains("local 11 extra null");
        assertThat(found.linesWithCause()).isEmpty();
        assertThat(found.notes()).anyMatch(note -> note.contains("wrapped around on side 2"));
    }

    private static List<String> expected(String... tables) {
        return EXPECTED.stream()
                .filter(line -> Stream.of(tables).anyMatch(table -> line.startsWith(table + " ")))
                .toList();
    }
}
