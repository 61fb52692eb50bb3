package io.pgcmp.bench;

import static java.util.Objects.requireNonNull;

import io.pgcmp.bench.Meter.Gauge;
import io.pgcmp.model.Counts;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.util.List;

/** What a comparison costs the servers, and how it fares beside other work. */
final class LoadSuites {
    private static final String BYTES_READ =
            "SELECT (heap_blks_read + heap_blks_hit) * 8192.0 FROM pg_statio_user_tables WHERE relname = 't'";
    private static final String FOR_A_DAY = "--time=86400";

    private LoadSuites() {}

    static void workers(Bench bench) {
        workers(bench, "equal tables", bench.medium().differing(0));
        workers(bench, "ten differences", bench.large());
    }

    private static void workers(Bench bench, String title, Workload workload) {
        bench.race(title + ": " + workload.title(), () -> {
            Contenders on = bench.on(workload);
            Database side1 = on.sides().side1();
            Gauge reads = new Gauge("reads of the heap", false, () -> number(side1, BYTES_READ) / heapBytes(side1));
            Contender one = on.pgcmp("-j 1", "-j1");
            Contender eight = on.pgcmp("-j 8", "-j8", "--min-jobs=8");
            bench.run(1, List.of(reads), List.of(one, eight));
            bench.report.atMost(
                    1.1,
                    "server CPU, -j 8 / -j 1",
                    eight.median(Contender.Sample::serverSeconds) / one.median(Contender.Sample::serverSeconds));
            bench.report.atMost(1.1, "reads of the heap, -j 1", one.gauge(0));
            bench.report.atMost(1.1, "reads of the heap, -j 8", eight.gauge(0));
        });
    }

    /** Means something only for a table above a quarter of shared_buffers: the server caches any smaller one. */
    static void buffers(Bench bench) {
        bench.race("shared buffers after a restart: " + bench.large().title(), () -> {
            Contenders on = bench.on(bench.large());
            List<Database> sides = List.of(on.sides().side1(), on.sides().side2());
            List<Gauge> gauges = List.of(cached(sides.get(0), "side 1"), cached(sides.get(1), "side 2"));
            Contender pgcmp = on.pgcmp("pgcmp")
                    .preparedBy(() -> sides.forEach(side -> side.server().restart()));
            bench.run(1, gauges, List.of(pgcmp));
            double megabytes = heapBytes(sides.get(0)) / Meter.MEGABYTE;
            bench.report.atMost(
                    5, "buffers filled, % of the table", 100 * Math.max(pgcmp.gauge(0), pgcmp.gauge(1)) / megabytes);
        });
    }

    private static Gauge cached(Database database, String side) {
        return new Gauge(
                "buffers filled on " + side + ", MB",
                false,
                () -> number(database.server().database("postgres"), """
                CREATE EXTENSION IF NOT EXISTS pg_buffercache;
                SELECT count(relfilenode) / 128.0 FROM pg_buffercache"""));
    }

    static void live(Bench bench) {
        for (Workload table :
                List.of(bench.medium(), bench.table(Shape.TYPICAL, 3_000_000), bench.table(Shape.WIDE, 500_000))) {
            bench.race("1,000 writes a second: " + table.title(), () -> underWrites(bench, table));
        }
        Workload drifted = bench.table(Shape.NARROW, 1_000_000);
        bench.race("all rows differ on a subscriber: " + drifted.title(), () -> {
            Contenders on = subscribed(bench, drifted.differing(drifted.set().rows()));
            try (Sides unused = on.sides()) {
                Contender settled = on.pgcmp("settled");
                bench.run(settled, on.pgcmp("--as-is", "--as-is"));
                bench.report.withinMemory(settled);
            }
        });
    }

    private static void underWrites(Bench bench, Workload table) {
        Contenders on = subscribed(bench, table);
        // The planted rows have odd keys. A write would repair them, since replication sends the whole row.
        String script = "\\set half random(1, %s)\nUPDATE t SET booked = booked + '1 s' WHERE id = 2 * :half;\n"
                .formatted(table.set().rows() / 2);
        String file = bench.file("writes.sql", script).toString();
        Counts answer = table.answer();
        try (Sides sides = on.sides();
                Program writer = bench.client("pgbench", sides.side1(), "-nc2", "--rate=1000", FOR_A_DAY, "-f", file)) {
            letStart(writer);
            Contender settled = on.pgcmp("settled");
            Contender asIs = on.pgcmp(
                    "--as-is",
                    on.arguments("--as-is"),
                    found -> found.changed() >= answer.changed()
                            && found.missing() == answer.missing()
                            && found.extra() == answer.extra());
            bench.run(
                    2,
                    List.of(
                            transactions(sides.side1()),
                            scans("side 1", sides.side1(), table),
                            scans("side 2", sides.side2(), table)),
                    List.of(settled, asIs));
            bench.report.atMost(1.5, "settled / --as-is", settled.over(asIs));
            bench.report.atLeast(900, "writes a second while settling", settled.gauge(0));
        }
    }

    /** Copies of a workload's databases, with side 2 subscribed to side 1. */
    static Contenders subscribed(Bench bench, Workload workload) {
        Contenders on = bench.on(workload).onCopies();
        on.sides().side1().execute("CREATE PUBLICATION pub FOR TABLE t");
        on.sides().subscribeWith("copy_data = false", "pub");
        return on;
    }

    static void pgbench(Bench bench) {
        bench.race(
                "beside pgbench on side 1, whose CPU and wire count too: "
                        + bench.large().title(),
                () -> {
                    Contenders on = bench.on(bench.large());
                    Database side1 = on.sides().side1();
                    int branches = bench.scaled(10, 1);
                    Database bank = Servers.database(
                            side1.server(),
                            "pgbench_" + branches,
                            empty -> bench.client("pgbench", empty, "-iq", "-s" + branches)
                                    .succeed());
                    int limit = bench.scaled(50, 1);
                    Gauge rate = new Gauge("heap read, MB/s", true, () -> number(side1, BYTES_READ) / Meter.MEGABYTE);
                    Contender alone = new Contender("pgbench alone", () -> {
                        Unchecked.run(() -> Thread.sleep(bench.scaled(10_000, 1000)));
                        return Double.NaN;
                    });
                    Contender paced = on.pgcmp("--max-rate " + limit + "MB/s", "--max-rate=" + limit + "MB/s");
                    List<Contender> all =
                            List.of(alone, on.pgcmp("fixed -j 4", "-j4", "--min-jobs=4"), on.pgcmp("default"), paced);
                    try (Database copy = Servers.copyOf(bank);
                            Program load = bench.client("pgbench", copy, "-nc4", FOR_A_DAY)) {
                        letStart(load);
                        bench.run(1, List.of(transactions(copy), rate), all);
                    }
                    Contender unforced = on.pgcmp("default, beside a light load");
                    Contender fixed = on.pgcmp("fixed -j 2, beside a light load", "-j2", "--min-jobs=2");
                    try (Database copy = Servers.copyOf(bank);
                            Program load = bench.client("pgbench", copy, "-nc4", "--rate=1000", FOR_A_DAY)) {
                        letStart(load);
                        bench.run(1, List.of(transactions(copy), rate), List.of(unforced, fixed));
                    }
                    bench.report.atMost(1.3, "default / fixed -j, beside a light load", unforced.over(fixed));
                    double held = paced.gauge(1) / limit;
                    bench.report.target("rate / --max-rate", held, "0.90 to 1.10", Math.abs(held - 1) <= 0.1);
                });
    }

    private static void letStart(Program pgbench) {
        if (pgbench.endsWithin(2)) {
            throw new IllegalStateException(pgbench.describe());
        }
    }

    /** The writes go through the index, so they do not count. */
    private static Gauge scans(String side, Database database, Workload table) {
        String sql = "SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 't'";
        return new Gauge(
                "scans of the heap on " + side,
                false,
                () -> number(database, sql) / (double) table.set().rows());
    }

    /** Counts the server's writing transactions. */
    private static Gauge transactions(Database database) {
        return new Gauge("transactions a second", true, () -> number(database, "SELECT txid_current()"));
    }

    private static double heapBytes(Database database) {
        return number(database, "SELECT pg_relation_size('t')");
    }

    static double number(Database database, String sql) {
        return Double.parseDouble(requireNonNull(database.value(sql)));
    }
}
