package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that need more than pgcmp's share of the lock table. {@code -Dpartitions=5000} runs on stock settings. */
class ManyPartitionsTest {
    private static final int PARTITIONS = Integer.getInteger("partitions", 120);
    private static final int ROWS = 2 * PARTITIONS;

    private static Server server;

    @TempDir
    Path directory;

    @BeforeAll
    static void startServer() {
        server = PARTITIONS > 1000
                ? Server.start("max_locks_per_transaction = 64", "max_connections = 100")
                : Server.start("max_locks_per_transaction = 10", "max_connections = 20");
        server.database("postgres").execute("CREATE ROLE auditor LOGIN");
    }

    @AfterAll
    static void stopServer() {
        try (Server stopped = server) {
            assertThat(stopped.log()).doesNotContain("out of shared memory");
        }
    }

    @ParameterizedTest
    @CsvSource({"range,range", "hash,hash", "inherits,inherits", "plain,list", "range,plain", "hash,plain", "plain,hash"
    })
    void comparesRepairsAndUndoes(String layout1, String layout2) {
        try (Repairing pair = new Repairing(sides(layout1, layout2), directory)) {
            Database side2 = pair.sides.side2();
            String leaf = leafOf(side2, 5);
            side2.execute(
                    "DELETE FROM " + leaf + " WHERE id = 5; UPDATE " + leafOf(side2, 8) + " SET v = 1 WHERE id = 8");

            Outcome found = Comparing.compare(pair.request("--table", "t", "--filter", "t.id >= 0"));
            assertThat(found.errors()).isEmpty();
            assertThat(found.counts().rows1()).isEqualTo(ROWS);
            assertThat(found.counts().rows2()).isEqualTo(ROWS - 1);
            assertThat(found.differences())
                    .hasSize(2)
                    .anyMatch(row -> row.contains("missing [5]"))
                    .anyMatch(row -> row.contains("changed [8]"));

            Repairing.Done done = pair.apply("--table", "t");
            assertThat(done.written()).isEqualTo(new Written(1, 1, 0));
            assertThat(done.remaining().status()).isEqualTo(Status.MATCH);
            assertThat(side2.value("SELECT v FROM " + leaf + " WHERE id = 5")).isEqualTo("0");
            assertThat(Repairing.total(pair.undo(done.file()).written()).total())
                    .isEqualTo(2);
            assertThat(side2.value("SELECT count(*) FROM " + leaf + " WHERE id = 5"))
                    .isEqualTo("0");
        }
    }

    @Test
    void settlesWithGrantsOnTheRootAloneAndSeesADroppedPartition() {
        try (Sides sides = new Sides(createFilled("range"), create("range", PARTITIONS))) {
            sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t WITH (publish_via_partition_root)");
            sides.subscribeWith("copy_data = false", "pub");
            fill(sides.side2(), "range");
            sides.side2().execute("DROP TABLE t_1; DELETE FROM t_4 WHERE id = 8");
            Outcome found = Comparing.compare(asAuditor(sides));
            assertThat(found.errors()).isEmpty();
            assertThat(found.counts().confirmed()).isEqualTo(3);
            assertThat(found.differences()).allMatch(row -> row.matches(".* missing \\[[238]].*"));
        }
    }

    @Test
    void findsAnInheritanceParentsOwnRowsInThePartitionsOfSide2() {
        try (Sides sides = new Sides(create("inherits", 10), create("range", 10))) {
            sides.side2().execute("CREATE INDEX ON t (v)");
            sides.side1().execute("INSERT INTO t VALUES (1, 0), (2, 0); INSERT INTO t_2 VALUES (4, 0)");
            sides.side2().execute("INSERT INTO t VALUES (1, 0), (2, 0), (4, 0)");
            Outcome found = Comparing.compare(sides, "--table", "t");
            assertThat(found.tables().size() > 1).as("compared in parts").isEqualTo(PARTITIONS <= 1000);
            assertThat(found.status()).isEqualTo(Status.MATCH);
            assertThat(found.counts().rows1()).isEqualTo(3);
        }
    }

    @Test
    void takesFewerWorkersForATableThatCannotBeDivided() {
        try (Sides sides = new Sides(create("hash", 20), create("plain", 0))) {
            sides.both("INSERT INTO t VALUES (1, 0)");
            Request request = asAuditor(sides).with(Options.JOBS, "8");
            assertThat(Comparing.compare(request).status()).isEqualTo(Status.MATCH);
            if (PARTITIONS <= 1000) {
                assertThat(Pgcmp.explain(request).lines()).contains("workers: at most 1 on each server");
            }
        }
    }

    @Test
    void refusesWhatCannotBeReadInParts() {
        try (Sides sides = sides("hash", "plain")) {
            assertThat(Comparing.compare(asAuditor(sides)).errors())
                    .singleElement()
                    .asString()
                    .contains("too many for the server's lock table");
        }
    }

    private static Request asAuditor(Sides sides) {
        sides.both("GRANT SELECT ON t TO auditor");
        return Request.of(sides.side1().dsn("auditor"), sides.side2().dsn("auditor"))
                .with(Options.TABLE, "t");
    }

    private static Sides sides(String layout1, String layout2) {
        return new Sides(createFilled(layout1), createFilled(layout2));
    }

    /** Found one by one, since a query on the parent would lock them all. */
    private static String leafOf(Database database, int id) {
        return database.isTrue(
                        "SELECT EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhparent WHERE relkind = 'r')")
                ? "t_" + id / 2
                : String.valueOf(database.value("SELECT tableoid::regclass FROM t WHERE id = " + id));
    }

    private static Database createFilled(String layout) {
        Database database = create(layout, PARTITIONS);
        fill(database, layout);
        return database;
    }

    private static Database create(String layout, int partitions) {
        Database database = server.createDatabase();
        boolean partitioned = !layout.equals("plain") && !layout.equals("inherits");
        database.execute("CREATE TABLE t (id int PRIMARY KEY, v int)"
                + (partitioned ? " PARTITION BY " + layout + " (id)" : ""));
        if (!layout.equals("plain")) {
            forEachPartition(
                    database,
                    partitions,
                    "CREATE TABLE t_%1$s "
                            + switch (layout) {
                                case "range" -> "PARTITION OF t FOR VALUES FROM (%2$s) TO (%3$s + 1)";
                                case "list" -> "PARTITION OF t FOR VALUES IN (%2$s, %3$s)";
                                case "hash" ->
                                    "PARTITION OF t FOR VALUES WITH (MODULUS " + partitions + ", REMAINDER %1$s)";
                                default -> "(PRIMARY KEY (id)) INHERITS (t)";
                            });
        }

        return database;
    }

    private static void fill(Database database, String layout) {
        forEachPartition(
                database,
                PARTITIONS,
                "INSERT INTO " + (layout.equals("inherits") ? "t_%1$s" : "t") + " VALUES (%2$s, 0), (%3$s, 0)");
    }

    private static void forEachPartition(Database database, int partitions, String format) {
        database.execute("DO $$ BEGIN FOR i IN 0.." + (partitions - 1) + " LOOP EXECUTE format('" + format
                + "', i, 2 * i, 2 * i + 1); COMMIT; END LOOP; END $$");
    }
}
