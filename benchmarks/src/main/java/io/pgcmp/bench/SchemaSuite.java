package io.pgcmp.bench;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Proxy;
import io.pgcmp.testdata.Sides;
import java.time.Duration;
import java.util.List;

/** Comparing definitions: against pg_dump, as the tables grow in number, and over a long link. */
final class SchemaSuite {
    private static final int TABLES_A_TRANSACTION = 100;

    private SchemaSuite() {}

    static void run(Bench bench) {
        int tenth = bench.scaled(1000, 1);
        int all = 10 * tenth;
        bench.race("definitions of " + Report.count(all) + " tables with 3 indexes each", () -> {
            Sides large = holding(bench, all);
            Contender fewer = pgcmp(bench, Report.count(tenth) + " tables", holding(bench, tenth));
            Contender more = pgcmp(bench, Report.count(all) + " tables", large);
            Contender dump = new Contender("pg_dump --schema-only of one side", () -> {
                try (Program program = bench.client("pg_dump", large.side1(), "--schema-only")) {
                    return program.succeed().peakBytes();
                }
            });
            bench.run(fewer, more, dump);
            bench.report.atMost(1.5, more.name + " / pg_dump", more.over(dump));
            bench.report.atMost(11, more.name + " / " + fewer.name, more.over(fewer));
            bench.report.withinMemory(more);
        });
        bench.race("definitions over 50 ms round trips at 1 Gbit/s", () -> {
            double few = roundTrips(bench, 10);
            double many = roundTrips(bench, all);
            bench.report.atMost(10, "more round trips for " + Report.count(all) + " tables than for 10", many - few);
        });
    }

    /** The time that a long link adds to a short one of the same rate, in round trips. */
    private static double roundTrips(Bench bench, int tables) {
        Sides sides = holding(bench, tables);
        Duration roundTrip = Duration.ofMillis(50);
        try (Proxy near1 = link(sides.side1(), Duration.ZERO);
                Proxy near2 = link(sides.side2(), Duration.ZERO);
                Proxy far1 = link(sides.side1(), roundTrip);
                Proxy far2 = link(sides.side2(), roundTrip)) {
            String name = Report.count(tables) + " tables, ";
            Contender near = pgcmp(bench, name + "0 ms", near1.dsn(sides.side1()), near2.dsn(sides.side2()));
            Contender far = pgcmp(bench, name + "50 ms", far1.dsn(sides.side1()), far2.dsn(sides.side2()));
            bench.run(near, far);
            return 1000 * (far.seconds() - near.seconds()) / (double) roundTrip.toMillis();
        }
    }

    private static Proxy link(Database database, Duration roundTrip) {
        return Proxy.start(database.server(), roundTrip, 1_000_000_000);
    }

    private static Contender pgcmp(Bench bench, String name, Sides sides) {
        return pgcmp(bench, name, sides.side1().dsn(), sides.side2().dsn());
    }

    /** Side 2 lacks one index. Other suites leave roles behind. */
    private static Contender pgcmp(Bench bench, String name, String dsn1, String dsn2) {
        List<String> arguments = List.of("schema", "--dsn1", dsn1, "--dsn2", dsn2, "--ignore=role");
        return Contenders.program(
                name,
                () -> bench.launch(arguments),
                ended -> ended.exitCode() == 1
                        && ended.output().contains("public.t1_placed")
                        && ended.output().contains("different: 1 in the schema"));
    }

    private static Sides holding(Bench bench, int tables) {
        String name = "definitions_" + tables;
        return new Sides(
                Servers.database(bench.servers.side1(), name, database -> load(database, tables)),
                Servers.database(bench.servers.side2(), name, database -> {
                    load(database, tables);
                    database.execute("DROP INDEX t1_placed");
                }));
    }

    private static void load(Database database, int tables) {
        database.execute("""
                DO $$ BEGIN FOR i IN 1..%d LOOP
                  EXECUTE format('CREATE TABLE t%%s (id bigint PRIMARY KEY, customer int NOT NULL, placed timestamptz DEFAULT now(),
                                                    total numeric(12, 2), note text)', i);
                  EXECUTE format('CREATE INDEX t%%1$s_customer ON t%%1$s (customer)', i);
                  EXECUTE format('CREATE INDEX t%%1$s_placed ON t%%1$s (placed)', i);
                  IF i %% %d = 0 THEN COMMIT; END IF;
                END LOOP; END $$""".formatted(tables, TABLES_A_TRANSACTION));
    }
}
