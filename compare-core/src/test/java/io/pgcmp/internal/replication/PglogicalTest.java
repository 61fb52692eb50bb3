package io.pgcmp.internal.replication;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.internal.replication.Replicas.ROWS;
import static io.pgcmp.internal.replication.Replicas.TABLE;
import static io.pgcmp.internal.replication.Replicas.assertRefused;
import static io.pgcmp.internal.replication.Replicas.assertUnsettled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.watch.Watching;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One subscription of pglogical, of which each test uses a table of its own. */
class PglogicalTest {
    private static Server provider;
    private static Server subscriber;
    private static Sides sides;

    @TempDir
    Path directory;

    @BeforeAll
    static void subscribe() {
        assumeTrue(
                Server.shared(1)
                                .database("postgres")
                                .isTrue("SELECT true FROM pg_available_extensions WHERE name = 'pglogical'")
                        && Server.shared(1).majorVersion() == Server.shared(2).majorVersion(),
                "pglogical is not installed");
        provider = Server.start("shared_preload_libraries=pglogical");
        subscriber = Server.start("shared_preload_libraries=pglogical");
        sides = Sides.create(provider, subscriber);
        if (sides.side1().value("SELECT current_setting('output_plugin_libraries', true)") != null) {
            provider.reload("output_plugin_libraries=pglogical_output, test_decoding");
        }
        for (Database side : List.of(sides.side1(), sides.side2())) {
            side.execute(
                    "CREATE ROLE reader LOGIN; CREATE EXTENSION pglogical; SELECT pglogical.create_node('%s', '%s')"
                            .formatted(side.name(), side.dsn()));
        }
        sides.side1().execute("SELECT pglogical.create_replication_set('more')");
        sides.side2()
                .execute("SELECT pglogical.create_subscription('s', '"
                        + sides.side1().dsn() + "', '{default,more}')");
        awaitRunning();
    }

    @AfterAll
    static void stop() {
        Stream.of(subscriber, provider).filter(Objects::nonNull).forEach(Server::close);
    }

    private static void awaitRunning() {
        sides.side2().awaitTrue("SELECT status = 'replicating' FROM pglogical.show_subscription_status()");
        sides.side1().awaitTrue("SELECT bool_and(active) FROM pg_replication_slots");
    }

    /** Adds the table to sets, each given with the further arguments of {@code replication_set_add_table}. */
    private static void replicate(String table, int rows, String... sets) {
        sides.both(TABLE.replace(" t ", " " + table + " ") + "GRANT SELECT ON " + table + " TO reader");
        for (String set : sets) {
            sides.side1()
                    .execute("SELECT pglogical.replication_set_add_table(relation => '" + table + "', set_name => "
                            + set + ")");
        }
        sides.side1().execute(ROWS.replace(" t ", " " + table + " "));
        sides.side2().awaitTrue("SELECT count(*) = " + rows + " FROM " + table);
    }

    private Replicas.Repair repair(Sides pair, String... arguments) {
        return Replicas.repair(Comparing.request(pair, arguments), directory);
    }

    @Test
    void driftIsConfirmedAndRepairedAndRowsInFlightAreNot() {
        replicate("t", 10, "'default'");
        sides.side2().execute("DELETE FROM t WHERE id = 7");
        assertThat(compare(sides, "--subscription", "s", "--table", "t").differences())
                .containsExactly("public.t missing [7] [x] null");
        assertThat(repair(sides, "--table", "t").written()).isEqualTo(1);

        sides.side2().execute("SELECT pglogical.alter_subscription_disable('s', true)");
        try {
            sides.side1().awaitTrue("SELECT NOT bool_or(active) FROM pg_replication_slots");
            sides.side1().execute("INSERT INTO t VALUES (11, 'on its way')");
            assertUnsettled(compare(sides, "--table", "t", "--settle", "200ms"), "is disabled");
            assertThat(repair(sides, "--table", "t", "--settle", "200ms").written())
                    .isZero();
            assertThatThrownBy(() -> repair(new Sides(sides.side2(), sides.side1()), "--table", "t", "--as-is"))
                    .hasMessageContaining("side 1 subscribes");
        } finally {
            sides.side2().execute("SELECT pglogical.alter_subscription_enable('s', true)");
        }
        sides.side2().awaitTrue("SELECT count(*) = 11 FROM t");
        awaitRunning();
    }

    @Test
    void aWatcherFollowsBothSides() {
        replicate("watched", 10, "'default'");
        Request request = Comparing.request(sides, "--subscription", "s", "--table", "watched");
        try (Watching watching = new Watching(request, directory).awaitProven()) {
            sides.side2().execute("DELETE FROM watched WHERE id = 7");
            sides.side1().execute("SET synchronous_commit = off; INSERT INTO watched VALUES (11, 'on its way')");
            Watching.Proved proved = watching.prove();
            assertThat(proved.unproven()).isEmpty();
            assertThat(proved.rows().differences()).containsExactly("public.watched missing [7] [x] null");
        }
    }

    @Test
    void setsAndTheirFiltersAndAddTheirColumns() {
        replicate(
                "filtered",
                3,
                "'default', row_filter => 'id > 2', columns => '{id}'",
                "'more', row_filter => 'id < 6'");

        Comparing.Outcome outcome = compare(sides, "--table", "filtered");
        assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.MATCH);
        assertThat(outcome.counts().rows1()).isEqualTo(3);
        assertThat(compare(sides, "--publication", "more").tables()).hasSize(1);
    }

    @Test
    void aTableThatFellOutOfItsSetDiffers() {
        replicate("gone", 10, "'default', synchronize_data => true");
        sides.side2()
                .awaitTrue(
                        "SELECT sync_status IN ('r', 'y') FROM pglogical.local_sync_status WHERE sync_relname = 'gone'");
        sides.side1().execute("SELECT pglogical.replication_set_remove_table('default', 'gone')");

        assertThat(compare(sides, "--subscription", "s", "--table", "gone").schema())
                .singleElement()
                .asString()
                .contains("in none of its publications");
    }

    @Test
    void aRoleThatMayNotReadItsCatalogsConfirmsNothing() {
        replicate("hidden", 10, "'default'");
        sides.side2().execute("DELETE FROM hidden WHERE id = 7");
        Request request = Comparing.with(
                Request.of(sides.side1().dsn("reader"), sides.side2().dsn("reader")), "--table", "hidden");

        assertThat(Pgcmp.explain(request).lines()).anyMatch(line -> line.contains("stay unsettled"));
        assertRefused(Replicas.repair(Comparing.with(request, "--settle", "200ms"), directory), "cannot be read");
    }
}
