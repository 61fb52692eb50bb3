package io.pgcmp.internal.settle.cause;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Causes where the table is not fed by just one subscription of the server's own. All databases share one server. */
class OtherFeedsCauseTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text);";

    private static Server server;
    private static boolean hasPglogical;

    @BeforeAll
    static void start() {
        hasPglogical = Server.shared(1)
                .database("postgres")
                .isTrue("SELECT true FROM pg_available_extensions WHERE name = 'pglogical'");
        server = Server.start(
                Server.shared(1).majorVersion(),
                "track_commit_timestamp=on",
                "shared_preload_libraries=" + (hasPglogical ? "pglogical" : ""));
        assumeTrue(server.majorVersion() >= 14, "no function gives a transaction's origin before 14");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void anotherPublishersRowsGetNoCause() {
        Sides sides = Sides.create(server, server);
        Database other = server.createDatabase();
        sides.both(TABLE);
        sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
        other.execute(TABLE + """
                INSERT INTO t VALUES (1, 'other'), (8, 'other'); CREATE PUBLICATION others FOR TABLE t;
                SELECT pg_create_logical_replication_slot('others', 'pgoutput')""");
        sides.side2()
                .execute("CREATE SUBSCRIPTION others CONNECTION '%s' PUBLICATION others WITH (create_slot = false)"
                        .formatted(other.dsn()));
        new Sides(other, sides.side2()).awaitApplied();
        sides.side1().execute("INSERT INTO t VALUES (2, 'x'), (3, 'x'), (4, 'x')");
        sides.awaitApplied();
        other.execute("INSERT INTO t VALUES (9, 'other')");
        new Sides(other, sides.side2()).awaitApplied();
        Causes.skip(
                sides,
                "INSERT INTO t VALUES (1, 'x'); UPDATE t SET v = 'new' WHERE id = 2; DELETE FROM t WHERE id = 3");
        sides.side2().execute("UPDATE t SET v = 'local' WHERE id = 4");

        assertThat(Causes.compare(sides, "--table", "t", "--subscription", "sub")
                        .lines())
                .containsExactly(
                        "t 1 changed null",
                        "t 2 changed not_applied",
                        "t 3 extra null",
                        "t 4 changed written_on_side2",
                        "t 8 extra null",
                        "t 9 extra null");

        try (Server standby = server.startStandby()) {
            Database copy = standby.database(sides.side2().name());
            new Sides(sides.side2(), copy).awaitApplied();
            Causes found = Causes.compare(new Sides(sides.side1(), copy), "--table", "t", "--as-is");
            assertThat(found.lines()).hasSize(6);
            assertThat(found.linesWithCause()).isSubsetOf("t 2 changed not_applied", "t 4 changed written_on_side2");
        }
    }

    @Test
    void whatAPublisherThatWasBuiltAnewNeverHadIsNotTakenForLeftOut() {
        Sides sides = Sides.create(server, server);
        sides.both(TABLE);
        sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
        sides.side1().execute("INSERT INTO t VALUES (1, 'never restored'), (2, 'newer'), (3, 'x')");
        sides.awaitApplied();
        sides.side2().execute("DELETE FROM t WHERE id = 3");
        Database rebuilt = server.createDatabase();
        rebuilt.execute(TABLE);
        rebuilt.execute("INSERT INTO t VALUES (2, 'older'), (3, 'x')");
        rebuilt.execute("CREATE PUBLICATION pub FOR TABLE t");
        rebuilt.execute("SELECT pg_create_logical_replication_slot('rebuilt', 'pgoutput')");
        sides.side2().execute("""
                ALTER SUBSCRIPTION sub CONNECTION '%s'; ALTER SUBSCRIPTION sub SET (slot_name = rebuilt);
                INSERT INTO t VALUES (9, 'local')""".formatted(rebuilt.dsn()));
        rebuilt.awaitTrue("SELECT active FROM pg_replication_slots WHERE slot_name = 'rebuilt'");
        Sides after = new Sides(rebuilt, sides.side2());
        after.awaitApplied();

        assertThat(Causes.compare(after, "--table", "t").lines())
                .containsExactly(
                        "t 1 extra null", "t 2 changed null", "t 3 missing null", "t 9 extra written_on_side2");
    }

    @Test
    void pglogicalShowsThemToo() {
        assumeTrue(hasPglogical, "pglogical is not installed");
        Sides sides = Sides.create(server, server);
        if (sides.side1().value("SELECT current_setting('output_plugin_libraries', true)") != null) {
            server.reload("output_plugin_libraries=pglogical_output, pgoutput");
        }
        for (Database side : List.of(sides.side1(), sides.side2())) {
            side.execute(TABLE
                    + "CREATE EXTENSION pglogical; SELECT pglogical.create_node('%s', '%s')"
                            .formatted(side.name(), side.dsn()));
        }
        sides.side1().execute("""
                INSERT INTO t VALUES (1, 'x'), (2, 'x'); SELECT pglogical.replication_set_add_table('default', 't')""");
        sides.side2()
                .execute("SELECT pglogical.create_subscription('s', '"
                        + sides.side1().dsn() + "')");
        sides.side2().awaitTrue("SELECT status = 'replicating' FROM pglogical.show_subscription_status()");
        sides.side1().execute("INSERT INTO t VALUES (3, 'x'), (4, 'x'), (5, 'x')");
        sides.side2().awaitTrue("SELECT count(*) = 5 FROM t");
        sides.side1().execute("""
                SELECT pglogical.replication_set_remove_table('default', 't');
                UPDATE t SET v = 'new' WHERE id IN (1, 3); DELETE FROM t WHERE id = 4;
                SELECT pglogical.replication_set_add_table('default', 't')""");
        sides.side2().execute("UPDATE t SET v = 'local' WHERE id = 2; DELETE FROM t WHERE id = 5");

        assertThat(Causes.compare(sides, "--table", "t").lines())
                .containsExactly(
                        "t 1 changed not_applied",
                        "t 2 changed written_on_side2",
                        "t 3 changed not_applied",
                        "t 4 extra null",
                        "t 5 missing null");
    }
}
