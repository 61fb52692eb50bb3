package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Faults that {@code cutover --rehearse} names, several to a run, and whose printed remedies clear them. */
class RehearsalTest {
    private final Sides sides = Sides.create();
    private Cutover cutover;

    @BeforeEach
    void subscribe(@TempDir Path directory) {
        cutover = new Cutover(sides, directory);
        sides.both("CREATE TABLE t (id int PRIMARY KEY, note text)");
        sides.side1().execute("INSERT INTO t VALUES (1, 'a'); CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    @Tag("versions")
    void whatIsNotReplicatedIsNamed() {
        sides.both("""
                CREATE TABLE "it's Unpublished" (id int); CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY);
                CREATE TABLE late (id int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY NOTHING;
                CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY LIST (id);
                CREATE TABLE part1 PARTITION OF parted FOR VALUES IN (1);
                CREATE TABLE scratch (id serial); CREATE SCHEMA apart; CREATE TABLE apart.scratch (id int PRIMARY KEY)""");
        sides.side1().execute("""
                INSERT INTO "it's Unpublished" VALUES (1); INSERT INTO unlogged VALUES (1); INSERT INTO parted VALUES (1);
                INSERT INTO late VALUES (1); INSERT INTO scratch DEFAULT VALUES; CREATE INDEX by_note ON t (note);
                ALTER PUBLICATION pub ADD TABLE late""");
        sides.side2().execute("DROP TABLE scratch");
        Cutover.Verdict verdict = cutover.rehearse("-T", "scratch")
                .is("no-go")
                .has(
                        "blocker",
                        "it's Unpublished\": .* not published",
                        "public.unlogged: .* unlogged",
                        "public.part1: .* not published",
                        "apart.scratch: .* not published",
                        "public.late is published, but not in subscription",
                        "public.t: .* no replica identity",
                        "index public.by_note");
        assertThat(verdict.summary().path("tables")).isEmpty();

        cutover.remedy(verdict, "blocker");
        sides.awaitApplied();
        sides.side1().execute("UPDATE \"it's Unpublished\" SET id = 2; UPDATE t SET note = 'b'");
        JsonNode signOff = cutover.run("-T", "scratch").is("go").summary().path("cutover");
        assertThat(signOff.path("selected").asText()).contains("--exclude-table='scratch'", "--subscription='sub'");
        assertThat(signOff.path("left_out").toString())
                .contains("public.scratch: excluded", "public.scratch_id_seq: its table is left out", "role: ignored");
    }

    @Test
    @Tag("versions")
    void whatIsReplicatedInPartIsNamed() {
        assumeTrue(sides.side1().server().majorVersion() >= 15);
        sides.both("CREATE TABLE cut (id int PRIMARY KEY, secret text); CREATE TABLE filtered (id int PRIMARY KEY)");
        sides.side1().execute("""
                INSERT INTO cut VALUES (1, 'x'); INSERT INTO filtered VALUES (1), (2); CREATE PUBLICATION more FOR TABLE cut (id), filtered WHERE (id > 1);
                ALTER PUBLICATION pub SET (publish = 'insert, update, truncate')""");
        sides.side2().execute("ALTER SUBSCRIPTION sub SET PUBLICATION pub, more");
        sides.awaitApplied();
        Cutover.Verdict verdict = cutover.rehearse()
                .is("no-go")
                .has(
                        "blocker",
                        "public.cut: a column list leaves out secret",
                        "public.filtered: a row filter",
                        "public.t: its deletes are not published");
        cutover.remedy(verdict, "blocker");
        cutover.run().is("go");
    }

    @Test
    void anEmptyPublicationIsANoGo() {
        sides.side1().execute("ALTER PUBLICATION pub DROP TABLE t");
        sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION");
        // Side 2 still has row 1, on which a first copy would fail.
        sides.side1().execute("INSERT INTO t VALUES (2, 'b')");
        cutover.remedy(cutover.run().is("no-go").has("blocker", "public.t: .* not published"), "blocker");
        sides.awaitApplied();
        cutover.run().is("go");
    }

    @Test
    void aTableOfAnotherSubscriptionIsNotPublishedTwice() {
        sides.both("CREATE TABLE u (id int PRIMARY KEY)");
        String slot = sides.slot() + "_more";
        sides.side1().execute("CREATE PUBLICATION more FOR TABLE u");
        sides.side2()
                .execute(
                        "CREATE SUBSCRIPTION more CONNECTION '%s' PUBLICATION more WITH (slot_name = %s, copy_data = false)"
                                .formatted(sides.side1().dsn(), slot));
        sides.awaitApplied();
        Cutover.Verdict verdict =
                cutover.rehearse().is("no-go").has("blocker", "public.u: .* \"more\", which was not named");
        assertThat(verdict.outcome().out()).contains("Add --subscription '\"more\"'");
        cutover.run("--subscription=\"more\"").is("go");
    }

    @Test
    void aDisabledOrFailingSubscriptionIsNamed() {
        sides.side2().execute("INSERT INTO t VALUES (2, 'mine'); ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().execute("INSERT INTO t VALUES (2, 'b')");
        Cutover.Verdict disabled = cutover.run().is("no-go").has("blocker", "subscription sub: .* disabled");
        assertThat(disabled.check("rows")).isEqualTo("inconclusive");
        assertThat(disabled.summary().at("/cutover/lsn").isNull()).isTrue();
        cutover.remedy(disabled, "blocker");

        String remedy = cutover.rehearse()
                .is("no-go")
                .has("blocker", "subscription sub: .* failing")
                .nodes("blocker")
                .findFirst()
                .orElseThrow()
                .path("remedy")
                .asText();
        String command =
                remedy.replaceFirst(".*pgcmp ", "").replace("TABLE", "t").replace("CONDITION", "id=2");
        cutover.pgcmp(
                "postgres",
                List.of((command + " --journal=" + cutover.directory().resolve("journal")).split(" ")));
        sides.awaitApplied();
        cutover.rehearse().is("ready");
    }

    @Test
    void aTableThatIsStillBeingCopiedIsNamed() throws SQLException {
        sides.both("CREATE TABLE u (id int PRIMARY KEY)");
        sides.side1().execute("ALTER PUBLICATION pub ADD TABLE u");
        try (Connection lock = Cutover.begin(sides.side2(), "LOCK u IN SHARE MODE")) {
            sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION");
            cutover.rehearse().is("no-go").has("blocker", "not finished its first copy of public.u");
            lock.rollback();
        }
        sides.awaitApplied();
        cutover.rehearse().is("ready");
    }

    @Test
    void aSlotThatIsGoneIsNamed() {
        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + sides.slot() + "'");
        sides.side1().execute("SELECT pg_drop_replication_slot('" + sides.slot() + "')");
        sides.side2().execute("ALTER SUBSCRIPTION sub ENABLE");
        cutover.rehearse().is("no-go").has("blocker", "slot sub_.*: side 1 has no slot");

        sides.side2()
                .execute(
                        "ALTER SUBSCRIPTION sub DISABLE; ALTER SUBSCRIPTION sub SET (slot_name = NONE); DROP SUBSCRIPTION sub; TRUNCATE t");
        sides.subscribe("pub");
        cutover.rehearse().is("ready");
    }

    @Test
    @Tag("versions")
    void whatTheRoleMayNotReadIsUndecidedAndNamesTheGrant() {
        String role = "reader_" + sides.side1().name();
        sides.both("CREATE ROLE " + role
                + " LOGIN; CREATE SCHEMA private; CREATE SEQUENCE private.s; CREATE TABLE guarded (id int PRIMARY KEY);"
                + "ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; GRANT SELECT ON guarded TO " + role
                + "; SELECT lo_from_bytea(4711, 'x')");
        sides.side1().execute("ALTER PUBLICATION pub ADD TABLE guarded");
        sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION");
        sides.awaitApplied();
        Cutover.Verdict verdict = cutover.as(role).run().is("not proven");
        for (String side : List.of("side 1", "side 2")) {
            verdict.includes(
                    "undecided",
                    "public.t: .*" + side,
                    "public.guarded: .*" + side,
                    "private.s: .*" + side,
                    "large objects: .*" + side);
        }
        assertThat(List.of(verdict.check("rows"), verdict.check("sequences"))).containsOnly("inconclusive");
        cutover.remedy(verdict, "undecided");
        cutover.as(role).run().is("go");
    }

    @Test
    @Tag("versions")
    void warningsDoNotBlock() {
        sides.side1().execute("""
                ALTER DATABASE %1$s SET search_path = public, "a, 'b"; ALTER ROLE postgres IN DATABASE %1$s SET work_mem = '5MB';
                SELECT pg_create_logical_replication_slot('other_%1$s', 'pgoutput')""".formatted(sides.side1().name()));
        sides.side2().execute("ALTER DATABASE " + sides.side2().name() + " SET statement_timeout = '1h'");
        sides.both("CREATE COLLATION sorting FROM \"C\"; CREATE TABLE words (word text COLLATE sorting);"
                + "UPDATE pg_collation SET collversion = current_setting('port') WHERE collname = 'sorting'");
        Cutover.Verdict verdict = cutover.rehearse("-T", "words")
                .is("ready")
                .includes(
                        "warning",
                        "the version of collation sorting is",
                        "setting search_path",
                        "setting work_mem: for role \"postgres\" it is '5MB' on side 1 and not set",
                        "setting statement_timeout",
                        "slot other_",
                        "statistics public.t",
                        "the final check will read 1 table");
        // The shared server may have other tests' slots.
        cutover.remedy(
                verdict,
                "warning",
                finding -> finding.path("kind").asText().matches("setting|statistics")
                        || finding.path("object")
                                .asText()
                                .equals("other_" + sides.side1().name()));

        sides.side1().execute("ALTER DATABASE " + sides.side1().name() + " SET app.token = 'hunter2'");
        sides.both("UPDATE pg_collation SET collversion = 'same' WHERE collname = 'sorting'");
        Cutover.Verdict cleared = cutover.rehearse("-T", "words").is("ready");
        assertThat(cleared.findings("warning"))
                .filteredOn(each -> each.matches("(setting|statistics|slot other_|.* collation sorting).*"))
                .singleElement()
                .asString()
                .contains("app.token");
        assertThat(cleared.toString()).doesNotContain("hunter2");
    }

    @Test
    void optionsThatWouldNarrowTheCheckAreRefused() {
        Request request = Request.of(sides.side1().dsn(), sides.side2().dsn()).with(Options.REHEARSE);
        assertThatThrownBy(() -> Pgcmp.cutover(request, Listener.NONE, OutputStream.nullOutputStream()))
                .hasMessageContaining("needs --subscription");
        Request filtered = request.with(Options.SUBSCRIPTION, "sub").with(Options.FILTER, "false");
        assertThatThrownBy(() -> Pgcmp.cutover(filtered, Listener.NONE, OutputStream.nullOutputStream()))
                .hasMessageContaining("--filter cannot be used");
    }
}
