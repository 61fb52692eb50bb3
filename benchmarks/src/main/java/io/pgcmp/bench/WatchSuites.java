package io.pgcmp.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.bench.Meter.Gauge;
import io.pgcmp.testdata.DataSet;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** How short a watcher makes the last check, whether it keeps up, and what it costs. */
final class WatchSuites {
    private static final int TABLES = 100;
    private static final int SMALL_ROWS = 1000;
    private static final String STEADY = "--rate=1000";

    private WatchSuites() {}

    static void lastCheck(Bench bench) {
        List<Contender> cutovers = new ArrayList<>();
        for (int rows : List.of(1_000_000, 30_000_000)) {
            Workload workload = bench.table(Shape.NARROW, rows).differing(0);
            bench.race(
                    "last write to verdict, 1,000 writes a second on 100 tables, one of them " + workload.title(),
                    () -> {
                        Contender small = bench.on(bench.smallTable()).pgcmp("one small table");
                        try (Sides sides = subscribed(bench, workload)) {
                            List<Contender> peers = new Contenders(bench, workload, sides).peers();
                            try (Watcher unused = Watcher.start(bench, sides)) {
                                Contender cutover = cutover(bench, workload, sides);
                                bench.run(1, List.of(), Bench.join(List.of(cutover, small), peers));
                                bench.report.atMost(4, "cutover / one small table", cutover.over(small));
                                for (Contender first : cutovers) {
                                    double growth = cutover.over(first);
                                    bench.report.target(
                                            "cutover / the same at a thirtieth of the rows",
                                            growth,
                                            "0.80 to 1.20",
                                            Math.abs(growth - 1) <= 0.2);
                                    peers.forEach(peer ->
                                            bench.report.atLeast(20, peer.name + " / cutover", peer.over(cutover)));
                                }
                                cutovers.add(cutover);
                            }
                        }
                    });
        }
    }

    /** The clock starts as the writer is killed. */
    private static Contender cutover(Bench bench, Workload workload, Sides sides) {
        Deque<Program> writers = new ArrayDeque<>();
        return Contenders.program(
                        "cutover --state",
                        () -> {
                            writers.pop().close();
                            return bench.launch(Watcher.arguments("cutover", sides));
                        },
                        ended -> ended.exitCode() == 0)
                .preparedBy(() -> {
                    writers.push(writer(bench, workload, sides, STEADY));
                    keepRunning(writers.getFirst(), 5);
                });
    }

    static void following(Bench bench) {
        Workload workload = bench.table(Shape.NARROW, 1_000_000).differing(0);
        bench.race("planted drift under 1,000 writes a second", () -> drift(bench, workload));
        bench.race("writes as fast as four clients can", () -> cost(bench, workload));
        Workload large = bench.large().differing(0);
        bench.race("one transaction that writes every row: " + large.title(), () -> {
            try (Sides sides = subscribed(bench, large);
                    Watcher watcher = Watcher.start(bench, sides)) {
                Contender write = new Contender("the write", () -> {
                    sides.side1().execute("UPDATE t SET wallet = wallet + 1");
                    return Double.NaN;
                });
                Contender applied = new Contender("from the commit until side 2 has it", () -> {
                    String wallet = "SELECT wallet FROM t WHERE id = 2";
                    watcher.await(summary -> Objects.equals(
                            sides.side1().value(wallet), sides.side2().value(wallet)));

                    return Double.NaN;
                });
                Contender checked = new Contender("from then to the proof", () -> {
                            watcher.awaitChecked();
                            // A proof that is older than the long wait for side 2 is no match yet.
                            watcher.await(
                                    summary -> !summary.path("status").asText().equals("inconclusive"));
                            return watcher.program().peakSoFar();
                        })
                        .checkedBy(watcher::showsMatch);
                bench.run(write, applied, checked);

                bench.report.withinMemory(checked);
            }
        });
    }

    private static void drift(Bench bench, Workload workload) {
        try (Sides sides = subscribed(bench, workload);
                Watcher watcher = Watcher.start(bench, sides);
                Program writer = writer(bench, workload, sides, STEADY)) {
            keepRunning(writer, 2);
            Contender noticed = new Contender("from the commit to the summary", () -> {
                        sides.side2().execute("UPDATE t SET flagged = NOT flagged WHERE id = 1");
                        watcher.await(summary -> summary.path("changed").asLong() > 0);
                        return watcher.program().peakSoFar();
                    })
                    .checkedBy(() -> {
                        long found = watcher.summary().path("changed").asLong();
                        sides.side2().execute("UPDATE t SET flagged = NOT flagged WHERE id = 1");
                        watcher.await(summary -> summary.path("changed").asLong() == 0);
                        return found == 1;
                    });
            bench.run(3, List.of(), List.of(noticed));
            bench.report.atMost(
                    5,
                    "the slowest, s",
                    noticed.samples.stream()
                            .mapToDouble(Contender.Sample::seconds)
                            .max()
                            .orElse(Double.NaN));
        }
    }

    /** Each contender ends once the subscription, and whatever else follows side 1, has caught up. */
    private static void cost(Bench bench, Workload workload) {
        double seconds = bench.scaled(60, 2);
        try (Sides sides = subscribed(bench, workload)) {
            Runnable load = () -> {
                try (Program writer = writer(bench, workload, sides, "--client=4")) {
                    keepRunning(writer, seconds);
                }
                sides.awaitApplied();
            };
            Deque<Database> subscribers = new ArrayDeque<>();
            Deque<Watcher> watchers = new ArrayDeque<>();
            Contender alone = new Contender("one subscriber", () -> {
                load.run();
                return Double.NaN;
            });
            Contender second = new Contender("one more subscriber", () -> {
                        load.run();
                        new Sides(sides.side1(), subscribers.getFirst()).awaitApplied();
                        return Double.NaN;
                    })
                    .preparedBy(() -> subscribers.push(secondSubscriber(sides)))
                    .checkedBy(() -> {
                        try (Database subscriber = subscribers.pop()) {
                            String sum = "SELECT sum(wallet) FROM t";
                            return Objects.equals(
                                    subscriber.value(sum), sides.side1().value(sum));
                        }
                    });
            Contender watched = new Contender("a watcher", () -> {
                        load.run();
                        Watcher watcher = watchers.getFirst();
                        watcher.awaitChecked();
                        return watcher.program().peakSoFar();
                    })
                    .preparedBy(() -> watchers.push(Watcher.start(bench, sides)))
                    .checkedBy(() -> {
                        try (Watcher watcher = watchers.pop()) {
                            return watcher.showsMatch();
                        }
                    });
            Gauge rate = new Gauge(
                    "writes a second",
                    false,
                    () -> Long.parseLong(requireNonNull(sides.side1().value("SELECT txid_current()"))) / seconds);
            bench.run(1, List.of(rate), List.of(alone, second, watched));
            bench.report.atMost(
                    5, "time to catch up beyond the subscription's, s", watched.seconds() - alone.seconds());
            bench.report.withinMemory(watched);
        }
    }

    /** A database cannot be copied while it has an apply worker, so this one takes its rows from side 1. */
    private static Database secondSubscriber(Sides sides) {
        Database second = sides.side2().server().createDatabase();
        sides.side1().execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
        second.execute("CREATE TABLE t AS " + DataSet.of(Shape.NARROW, 0).query()
                + "; ALTER TABLE t ADD PRIMARY KEY (id);" + smallTables(0));
        new Sides(sides.side1(), second).subscribe("pub");
        return second;
    }

    static void hour(Bench bench) {
        Workload workload = bench.table(Shape.NARROW, 1_000_000).differing(0);
        int seconds = bench.scaled(3600, 4);
        bench.race("memory over " + seconds + " s at 1,000 writes a second", () -> {
            try (Sides sides = subscribed(bench, workload);
                    Watcher watcher = Watcher.start(bench, sides);
                    Program writer = writer(bench, workload, sides, STEADY)) {
                Meter meter = new Meter(bench.servers, List.of());
                List<Contender> quarters = new ArrayList<>();
                for (int quarter = 1; quarter <= 4; quarter++) {
                    quarters.add(new Contender("quarter " + quarter, () -> {
                                keepRunning(writer, seconds / 4.0);
                                return watcher.program().peakSoFar();
                            })
                            .checkedBy(watcher::showsMatch));
                    quarters.get(quarter - 1).runOnce(meter);
                }
                bench.report.figures(List.of(), quarters);
                bench.report.atMost(
                        1.1,
                        "peak memory, last quarter / first",
                        quarters.get(3).peakMegabytes() / quarters.get(0).peakMegabytes());
                bench.report.withinMemory(quarters.get(3));
            }
        });
    }

    /** Copies of the workload's databases, with small tables beside {@code t}, and side 2 subscribed to them all. */
    private static Sides subscribed(Bench bench, Workload workload) {
        Sides originals = bench.servers.holding(workload);
        Sides sides = Servers.copyOf(originals);
        sides.both(smallTables(SMALL_ROWS));
        sides.side1().execute("CREATE PUBLICATION pub FOR ALL TABLES");
        sides.subscribeWith("copy_data = false", "pub");
        return sides;
    }

    private static String smallTables(int rows) {
        return IntStream.range(1, TABLES)
                .mapToObj(i ->
                        "CREATE TABLE small%1$d AS %2$s; ALTER TABLE small%1$d ADD PRIMARY KEY (id); ANALYZE small%1$d;"
                                .formatted(i, DataSet.of(Shape.NARROW, rows).query()))
                .collect(joining());
    }

    /** Half the writes go to {@code t}, and only to even keys, so that none repairs planted drift. */
    private static Program writer(Bench bench, Workload workload, Sides sides, String pace) {
        Path large = bench.file(
                "large.sql",
                "\\set half random(1, %s)\nUPDATE t SET wallet = wallet + 1 WHERE id = 2 * :half;\n"
                        .formatted(workload.set().rows() / 2));
        Path small = bench.file(
                "small.sql",
                "\\set n random(1, %s)\n\\set id random(1, %s)\nUPDATE small:n SET wallet = wallet + 1 WHERE id = :id;\n"
                        .formatted(TABLES - 1, SMALL_ROWS));
        return bench.client(
                "pgbench", sides.side1(), "-nc2", pace, "--time=86400", "-f", large.toString(), "-f", small.toString());
    }

    private static void keepRunning(Program writer, double seconds) {
        if (writer.endsWithin(seconds)) {
            throw new IllegalStateException(writer.describe());
        }
    }
}
