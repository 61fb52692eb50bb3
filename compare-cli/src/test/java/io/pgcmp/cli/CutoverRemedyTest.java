package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Set-ups in which the obvious remedy would fail, or would stop replication. */
class CutoverRemedyTest {
    private final Sides sides = Sides.create();
    private Cutover cutover;

    @BeforeEach
    void publish(@TempDir Path directory) {
        cutover = new Cutover(sides, directory);
        sides.both("CREATE TABLE t (id int PRIMARY KEY)");
        sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    /** One refresh takes every table that waits for it, so the empty table's remedy must not copy either. */
    @Test
    void noRefreshCopiesOntoRowsThatSide2Has() {
        sides.subscribe("pub");
        sides.both("""
                CREATE TABLE empty (id int PRIMARY KEY); CREATE TABLE filled (id int);
                ALTER TABLE filled REPLICA IDENTITY FULL; INSERT INTO filled VALUES (1)""");
        sides.side1().execute("INSERT INTO empty VALUES (1); ALTER PUBLICATION pub ADD TABLE empty, filled");
        Cutover.Verdict verdict = cutover.rehearse()
                .is("no-go")
                .has("blocker", "public.empty is published, but not in", "public.filled is published, but not in");
        cutover.remedy(verdict, "blocker");
        sides.awaitApplied();
        cutover.run().is("go");
    }

    @Test
    @Tag("versions")
    void aTwoPhaseSubscriptionIsRefreshedWithoutACopy() {
        assumeTrue(sides.side1().server().majorVersion() >= 15
                && sides.side2().server().majorVersion() >= 15);
        subscribe("sub", "pub", "slot_name = " + sides.slot() + ", two_phase = true");
        sides.side2()
                .awaitTrue("SELECT subtwophasestate = 'e' FROM pg_subscription WHERE subslotname = '" + sides.slot()
                        + "'");
        sides.both("CREATE TABLE u (id int PRIMARY KEY)");
        sides.side1().execute("INSERT INTO u VALUES (1)");
        sides.awaitApplied();
        cutover.remedy(cutover.rehearse().is("no-go").has("blocker", "public.u: .* not published"), "blocker");
        sides.awaitApplied();
        cutover.run().is("go");
    }

    @Test
    void aTableThatTwoSubscriptionsShareIsNotSentWholeToBoth() {
        assumeTrue(sides.side1().server().majorVersion() >= 15);
        sides.side1().execute("""
                ALTER PUBLICATION pub SET TABLE t WHERE (id < 0); CREATE PUBLICATION more FOR TABLE t WHERE (id >= 0)""");
        sides.subscribe("pub");
        subscribe("more", "more", "slot_name = " + sides.slot() + "_more");
        assertThat(remedy(cutover.rehearse("--subscription=more")))
                .contains("one subscription")
                .doesNotContain("ADD TABLE");
    }

    /** Another subscriber stops at the first change of a table that it lacks. */
    @Test
    void aPublicationThatOthersMayReadIsNotWidenedUnasked() {
        sides.subscribe("pub");
        sides.both("CREATE TABLE u (id int PRIMARY KEY)");
        sides.side1().execute("SELECT pg_create_logical_replication_slot('" + sides.slot() + "_other', 'pgoutput')");
        Cutover.Verdict verdict = cutover.rehearse();
        assertThat(remedy(verdict)).startsWith("See that no other subscriber");
        cutover.remedy(verdict, "blocker");
        sides.awaitApplied();
        cutover.run().is("go");
    }

    /** Side 2 finds such a table's rows by comparing every column, and stops at one that it cannot compare. */
    @Test
    void aFullReplicaIdentityComesWithItsCondition() {
        sides.subscribe("pub");
        sides.both("CREATE TABLE u (body json)");
        assertThat(remedy(cutover.rehearse())).containsSubsequence("json", "primary key", "REPLICA IDENTITY FULL");
    }

    @Test
    void largeObjectsThatSide2HasAreReplaced() {
        assumeTrue(sides.side1().server().tool("pg_dump").isPresent());
        sides.subscribe("pub");
        sides.side1().execute("SELECT lo_from_bytea(4711, 'x')");
        sides.side2().execute("SELECT lo_from_bytea(4711, 'longer'), lo_create(4712)");
        cutover.remedy(cutover.rehearse().is("no-go").has("blocker", "their OIDs differ"), "blocker");
        cutover.run().is("go");
    }

    private void subscribe(String name, String publication, String options) {
        sides.side2()
                .execute("CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION %s WITH (%s)"
                        .formatted(name, sides.side1().dsn(), publication, options));
        sides.awaitApplied();
    }

    private static String remedy(Cutover.Verdict verdict) {
        assertThat(verdict.is("no-go").findings("blocker")).hasSize(1);
        return verdict.nodes("blocker").findFirst().orElseThrow().path("remedy").asText();
    }
}
