package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cut-over by pglogical, on servers of its own, where a slot may also be made to lose its WAL. */
class PglogicalCutoverTest {
    @Test
    void faultsAreNamedAndTheirRemediesLeadToAGo(@TempDir Path directory) {
        assumeTrue(
                Server.shared(1)
                                .database("postgres")
                                .isTrue("SELECT true FROM pg_available_extensions WHERE name = 'pglogical'")
                        && Server.shared(1).majorVersion() == Server.shared(2).majorVersion(),
                "pglogical is not installed");
        try (Server provider = Server.start("shared_preload_libraries=pglogical");
                Server subscriber = Server.start("shared_preload_libraries=pglogical")) {
            Sides sides = Sides.create(provider, subscriber);
            subscribe(sides);
            Cutover cutover = new Cutover(sides, directory);
            for (String side : List.of("side 2", "side 1")) {
                cutover.remedy(
                        cutover.as("auditor").rehearse().is("not proven").has("undecided", "can see no .* on " + side),
                        "undecided");
            }
            Cutover.Verdict partial = cutover.as("auditor")
                    .rehearse()
                    .is("no-go")
                    .has("blocker", "public.forgotten: .* not published", "public.filtered: a row filter");
            cutover.remedy(
                    partial,
                    "blocker",
                    finding -> finding.path("object").asText().equals("public.filtered"));
            assertThat(partial.outcome().out()).contains("Give it a primary key on both sides");
            sides.both("ALTER TABLE forgotten ADD PRIMARY KEY (id)");
            cutover.remedy(
                    partial,
                    "blocker",
                    finding -> finding.path("object").asText().equals("public.forgotten"));
            sides.side2()
                    .awaitTrue(
                            "SELECT sync_status IN ('r', 'y') FROM pglogical.local_sync_status WHERE sync_relname = 'forgotten'");

            sides.side2().execute("SELECT pglogical.alter_subscription_disable('sub', true)");
            sides.side1().awaitTrue("SELECT NOT bool_or(active) FROM pg_replication_slots");
            provider.reload("max_slot_wal_keep_size=1MB", "wal_keep_size=0");
            sides.side1()
                    .execute(
                            "INSERT INTO t VALUES (2); SELECT pg_switch_wal(); INSERT INTO t VALUES (3); SELECT pg_switch_wal(); INSERT INTO t VALUES (4)");
            Cutover.Verdict stopped = cutover.rehearse()
                    .is("no-go")
                    .has("blocker", "subscription sub: .* disabled", "slot .* the next checkpoint removes WAL");
            cutover.remedy(stopped, "blocker");
            awaitRunning(sides);
            cutover.as("auditor").run().is("go");

            sides.side2().execute("SELECT pglogical.alter_subscription_disable('sub', true)");
            sides.side1().awaitTrue("SELECT NOT bool_or(active) FROM pg_replication_slots");
            sides.side1().execute("ALTER SYSTEM RESET max_slot_wal_keep_size");
            provider.reload();
            sides.side1()
                    .awaitTrue(
                            "INSERT INTO t SELECT max(id) + 1 FROM t; SELECT pg_switch_wal(); CHECKPOINT; SELECT bool_and(wal_status = 'lost') FROM pg_replication_slots");
            cutover.rehearse().is("no-go").includes("blocker", "slot .* has lost WAL");
            provider.reload("max_slot_wal_keep_size=-1");
            sides.side2().execute("SELECT pglogical.drop_subscription('sub'); TRUNCATE t, filtered, forgotten");
            createSubscription(sides);
            cutover.run().is("go");
        }
    }

    private static void subscribe(Sides sides) {
        if (sides.side1().value("SELECT current_setting('output_plugin_libraries', true)") != null) {
            sides.side1().server().reload("output_plugin_libraries=pglogical_output");
        }
        for (Database side : List.of(sides.side1(), sides.side2())) {
            side.execute("""
                    CREATE ROLE auditor LOGIN; CREATE EXTENSION pglogical; SELECT pglogical.create_node('%s', '%s');
                    CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE filtered (LIKE t INCLUDING ALL); CREATE TABLE forgotten (LIKE t);
                    GRANT SELECT ON t, filtered, forgotten TO auditor""".formatted(side.name(), side.dsn()));
        }
        sides.side1().execute("""
                INSERT INTO t VALUES (1); INSERT INTO filtered VALUES (1), (2); INSERT INTO forgotten VALUES (1);
                SELECT pglogical.replication_set_add_table('default', 't');
                SELECT pglogical.replication_set_add_table('default', 'filtered', row_filter => 'id > 1')""");
        createSubscription(sides);
    }

    private static void createSubscription(Sides sides) {
        sides.side2()
                .execute("SELECT pglogical.create_subscription('sub', '"
                        + sides.side1().dsn() + "')");
        awaitRunning(sides);
    }

    private static void awaitRunning(Sides sides) {
        sides.side2().awaitTrue("SELECT status = 'replicating' FROM pglogical.show_subscription_status()");
        sides.side1().awaitTrue("SELECT bool_and(active) FROM pg_replication_slots");
    }
}
