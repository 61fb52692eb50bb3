package io.pgcmp.bench;

import io.pgcmp.bench.Workload.Layout;
import io.pgcmp.testdata.DataSet;
import io.pgcmp.testdata.Key;
import io.pgcmp.testdata.Proxy;
import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** How fast a comparison is, on each kind of table. */
final class SpeedSuites {
    private static final String BLOCKS = "--method=blocks";

    private SpeedSuites() {}

    static void shapes(Bench bench) {
        Chart chart = new Chart();
        shape(bench, bench.large(), 4, 2.8, chart);
        shape(bench, bench.table(Shape.TYPICAL, 3_000_000), 2.5, 2.2, chart);
        shape(bench, bench.table(Shape.WIDE, 500_000), 2, 2, chart);
        chart.write(bench.settings.chart());
    }

    private static void shape(Bench bench, Workload workload, double lead, double peerLead, Chart chart) {
        bench.race(workload.title(), () -> {
            Contenders on = bench.on(workload);
            List<Contender> ours = List.of(on.pgcmp("pgcmp"), on.library("pgcmp, warm library", "auto"));
            List<Contender> baselines = Stream.of(Baseline.KEY_ORDER, Baseline.KEY_RANGES, Baseline.MD5_SUM)
                    .map(on::baseline)
                    .toList();
            Contender checksum = on.baseline(Baseline.CHECKSUM);
            Contender fetch = on.baseline(Baseline.FETCH);
            List<Contender> peers = on.peers();
            List<Contender> all = Stream.of(ours, baselines, List.of(checksum, fetch), peers)
                    .flatMap(List::stream)
                    .toList();
            bench.run(1, List.of(), all);
            chart.add(
                    workload.title(),
                    all.stream().filter(each -> !each.equals(fetch)).toList());
            double fastest =
                    baselines.stream().mapToDouble(Contender::seconds).min().orElseThrow();
            for (Contender each : ours) {
                peers.forEach(peer -> bench.report.atLeast(peerLead, peer.name + " / " + each.name, peer.over(each)));
                bench.report.atLeast(lead, "fastest baseline that finds rows / " + each.name, fastest / each.seconds());
                bench.report.atLeast(2, "table checksum / " + each.name, checksum.over(each));
            }
            if (workload.set().shape() == Shape.WIDE) {
                bench.report.atMost(
                        1.4, "pgcmp / fetching every value", ours.get(0).over(fetch));
            }
            if (workload.set().shape() == Shape.NARROW) {
                double wire = ours.get(0).median(Contender.Sample::wireBytes);
                bench.report.atMost(1, "wire of pgcmp, MB", wire / Meter.MEGABYTE);
            }
        });
    }

    static void keys(Bench bench) {
        Workload narrow = bench.medium();
        List<Workload> keyed = Stream.of(Key.UUID, Key.TEXT, Key.COMPOSITE)
                .map(key -> Workload.of(narrow.set().withKey(key)))
                .toList();
        asGoodAs(bench, "other keys", narrow, keyed);
        asGoodAs(
                bench,
                "other types",
                bench.table(Shape.TYPICAL, 3_000_000),
                List.of(bench.table(Shape.MIXED, 3_000_000)));
    }

    /** Rows differ in size, so what is compared is pgcmp's lead over a baseline on the same table. */
    private static void asGoodAs(Bench bench, String title, Workload nearest, List<Workload> others) {
        bench.race(title + ", against " + nearest.title(), () -> {
            List<Contender> pairs = Bench.join(List.of(nearest), others).stream()
                    .flatMap(workload -> {
                        Contenders on = bench.on(workload);
                        String kind =
                                (workload.set().shape() + ", " + workload.set().key()).toLowerCase(Locale.ROOT);
                        return Stream.of(on.pgcmp("pgcmp, " + kind), on.baseline(Baseline.MD5_SUM));
                    })
                    .toList();
            bench.run(1, List.of(), pairs);
            double lead = pairs.get(1).over(pairs.get(0));
            for (int i = 2; i < pairs.size(); i += 2) {
                double other = pairs.get(i + 1).over(pairs.get(i));
                bench.report.atMost(1.25, "lead on the nearest shape / lead of " + pairs.get(i).name, lead / other);
            }
        });
    }

    static void density(Bench bench) {
        Workload table = bench.medium();
        long rows = table.set().rows();
        bench.race("few rows differ: " + table.title(), () -> {
            Contender ten = bench.on(table).pgcmp("ten differences");
            Contender few = bench.on(table.differing((rows + 9999) / 10_000)).pgcmp("0.01%");
            Contender more = bench.on(table.differing(rows / 1000)).pgcmp("0.1%");
            bench.run(ten, few, more);
            bench.report.atMost(2, "0.01% / ten differences", few.over(ten));
            bench.report.atMost(2, "0.1% / ten differences", more.over(ten));
        });
        dense(bench, "10% differ", table.differing(rows / 10));
        dense(bench, "all rows differ", table.differing(rows));
        dense(bench, "side 2 is empty", table.differing(Workload.EMPTY));
    }

    private static void dense(Bench bench, String title, Workload workload) {
        bench.race(title + ": " + workload.title(), () -> {
            Contenders on = bench.on(workload);
            Contender auto = on.pgcmp("default", "-j2");
            Contender blocks = on.pgcmp("blocks", "-j2", BLOCKS);
            bench.run(auto, blocks);
            bench.report.atMost(1.4, "default / blocks", auto.over(blocks));
            bench.report.withinMemory(auto);
            bench.report.withinMemory(blocks);
        });
    }

    static void blocks(Bench bench) {
        for (Workload workload :
                List.of(bench.medium(), bench.table(Shape.TYPICAL, 3_000_000), bench.table(Shape.WIDE, 500_000))) {
            bench.race("blocks: " + workload.title(), () -> {
                Contenders on = bench.on(workload);
                Contender blocks = on.pgcmp("blocks", BLOCKS);
                Contender baseline = on.baseline(Baseline.KEY_ORDER);
                bench.run(blocks, baseline);
                bench.report.atMost(1.25, "blocks / rows in key order", blocks.over(baseline));
                bench.report.withinMemory(blocks);
            });
        }
    }

    static void link(Bench bench) {
        slowLink(bench, bench.medium(), 3);
        Workload many = bench.smallTables(2000);
        // Round trips do not add up if a table costs a tenth of one at the most.
        slowLink(bench, many, 3 + 0.005 * many.tables());
    }

    private static void slowLink(Bench bench, Workload workload, double maxSeconds) {
        bench.race("50 ms round trips at 100 Mbit/s: " + workload.title(), () -> {
            Contenders on = bench.on(workload);
            try (Proxy first = Proxy.start(bench.servers.side1(), Duration.ofMillis(50), 100_000_000);
                    Proxy second = Proxy.start(bench.servers.side2(), Duration.ofMillis(50), 100_000_000)) {
                Contender near = on.pgcmp("loopback");
                Contender far = on.pgcmp(
                        "slow link, whose wire counts twice",
                        on.selection(
                                first.dsn(on.sides().side1()),
                                second.dsn(on.sides().side2())),
                        workload.answer()::equals);
                bench.run(near, far);
                bench.report.atMost(maxSeconds, "added by the link, s", far.seconds() - near.seconds());
            }
        });
    }

    static void small(Bench bench) {
        Workload workload = bench.smallTable();
        bench.race(workload.title(), () -> {
            Contenders on = bench.on(workload);
            List<String> command = bareJava(on.sides());
            Contender pgcmp = on.pgcmp("pgcmp");
            Contender bare = new Contender(
                    "two JDBC connections",
                    () -> new Program(command, bench.directory, true).succeed().peakBytes());
            bench.run(7, List.of(), List.of(pgcmp, on.library("pgcmp, warm library", "auto"), bare));
            bench.report.atMost(1.5, "pgcmp / two JDBC connections", pgcmp.over(bare));
        });
    }

    /** With only the driver beside it on the class path, since each further jar slows the start. */
    private static List<String> bareJava(Sides sides) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> urls = Stream.of(sides.side1(), sides.side2())
                .map(side -> "jdbc:" + side.dsn().replace("postgres@", "") + "?user=postgres")
                .toList();
        Driver driver = Unchecked.get(() -> DriverManager.getDriver(urls.get(0)));
        String classes = origin(TwoConnections.class) + ":" + origin(driver.getClass());
        return Bench.join(List.of(java, "-cp", classes, TwoConnections.class.getName()), urls);
    }

    private static Path origin(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    static void scaling(Bench bench) {
        Workload tenth = bench.table(Shape.NARROW, 1_000_000);
        Workload whole = Workload.of(DataSet.of(Shape.NARROW, 10 * tenth.set().rows()));
        for (String method : List.of("auto", "blocks")) {
            bench.race("ten times the rows, by " + method + ": " + whole.title(), () -> {
                Contenders few = bench.on(tenth);
                Contenders many = bench.on(whole);
                Contender small = few.pgcmp("a tenth", "--method", method);
                Contender large = many.pgcmp("all", "--method", method);
                Contender warmSmall = few.library("a tenth, warm library", method);
                Contender warmLarge = many.library("all, warm library", method);
                bench.run(small, large, warmSmall, warmLarge);
                bench.report.atMost(11, "all / a tenth", large.over(small));
                bench.report.atMost(11, "the same, warm library", warmLarge.over(warmSmall));
                bench.report.atMost(1.1, "the same, peak memory", large.peakMegabytes() / small.peakMegabytes());
            });
        }
    }

    static void tables(Bench bench) {
        Workload some = bench.smallTables(2000);
        Workload more = some.times(10 * some.tables());
        bench.race("many tables: " + more.title(), () -> {
            Contender tenth = bench.on(some).pgcmp(Report.count(some.tables()) + " tables");
            Contender all = bench.on(more).pgcmp(Report.count(more.tables()) + " tables");
            bench.run(tenth, all);
            bench.report.atMost(10, "ms a table, of " + tenth.name, 1000 * tenth.seconds() / some.tables());
            bench.report.atMost(11, all.name + " / " + tenth.name, all.over(tenth));
            bench.report.withinMemory(all);
        });
    }

    static void layouts(Bench bench) {
        Workload table = bench.medium();
        bench.race("keyless and partitioned: " + table.title(), () -> {
            Contender plain = bench.on(table).pgcmp("plain");
            Contender keyless = bench.on(table.as(Layout.KEYLESS)).pgcmp("keyless");
            Contender partitioned = bench.on(table.as(Layout.PARTITIONED)).pgcmp("16 partitions");
            bench.run(plain, keyless, partitioned);
            bench.report.atMost(1.3, "keyless / plain", keyless.over(plain));
            bench.report.atMost(1.3, "16 partitions / plain", partitioned.over(plain));
        });
    }
}
