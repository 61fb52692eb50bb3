package io.pgcmp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.PgBouncer;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Servers that are not two plain primaries. */
class ServersTest {
    /** Large enough for a second worker, which must import the snapshot. */
    private static final String TABLES = """
            CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE small (LIKE t);
            INSERT INTO t SELECT i, repeat('x', 1500) FROM generate_series(1, 24000) i; ANALYZE t""";

    @Test
    void aHotStandbyThatGrantsNoWorkersServesAsEitherSide() {
        try (Server primary = Server.start("max_parallel_workers=0");
                Sides sides = Sides.create(Server.shared(1), primary)) {
            fill(sides);
            try (Server standby = primary.startStandby("max_parallel_workers=0")) {
                Database copy = standby.database(sides.side2().name());
                new Sides(sides.side2(), copy).awaitApplied();
                assertFinds("missing", Request.of(sides.side1().dsn(), copy.dsn()));
                assertFinds("extra", Request.of(copy.dsn(), sides.side1().dsn()).with(Options.SETTLE, "200ms"));
            }
        }
    }

    @Test
    void aTransactionPoolerServesAsEitherSide() {
        try (Sides sides = Sides.create()) {
            Optional<PgBouncer> started = PgBouncer.start(sides.side2().server(), "default_pool_size = 4");
            assumeTrue(started.isPresent(), "PgBouncer is not installed");
            try (PgBouncer pooler = started.get()) {
                fill(sides);
                assertFinds("missing", Request.of(sides.side1().dsn(), pooler.dsn(sides.side2())));
                assertFinds(
                        "extra",
                        Request.of(pooler.dsn(sides.side2()), sides.side1().dsn()));
            }
        }
    }

    @Test
    void aTableIsNotComparedWithItself() {
        try (Database database = Server.shared(1).createDatabase()) {
            database.execute("CREATE TABLE t AS SELECT 1 AS a; CREATE TABLE u AS SELECT 2 AS a");
            Sides sides = new Sides(database, database);
            assertThat(Comparing.compare(sides, "--table", "t").errors())
                    .singleElement()
                    .asString()
                    .contains("both sides are the same table");
            assertThat(Comparing.compare(sides, "--table", "t", "--table2", "u").differences())
                    .hasSize(2);
        }
    }

    @Test
    void theOldestVersionCanBeEitherSide() {
        try (Server old = Server.start(12);
                Sides sides = Sides.create(Server.shared(1), old)) {
            fill(sides);
            assertFinds("missing", Comparing.request(sides));
            assertFinds("extra", Request.of(sides.side2().dsn(), sides.side1().dsn()));
        }
    }

    private static void fill(Sides sides) {
        sides.both(TABLES);
        sides.side2().execute("DELETE FROM t WHERE id IN (7, 23000)");
    }

    private static void assertFinds(String kind, Request request) {
        for (String method : List.of("digest", "blocks")) {
            Outcome outcome = Comparing.compare(Comparing.with(request, "--all", "--method", method, "--jobs", "3"));
            assertThat(outcome.errors()).isEmpty();
            assertThat(outcome.differences())
                    .map(each -> each.substring(0, each.indexOf(']') + 1))
                    .containsExactly("public.t " + kind + " [7]", "public.t " + kind + " [23000]");
        }
    }
}
