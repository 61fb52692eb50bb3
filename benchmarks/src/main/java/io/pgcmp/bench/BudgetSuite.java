package io.pgcmp.bench;

import static java.util.Objects.requireNonNull;

import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/**
 * Whether {@code --max-time} is kept, and how many more pages it costs to cover the same tables in several runs. Each run
 * starts with empty shared buffers that are too small for the tables, so a page that is needed again later is read again.
 * The restarts for that spoil the wall time and server CPU of the runs together, but not the time of each.
 */
final class BudgetSuite {
    /** A little under five, since no run is quite full. */
    private static final double RUNS = 4.4;

    /** A table that is cut takes about twice as long, for the check of its index or for its repeated scans. */
    private static final double RUNS_IF_CUT = RUNS / 2;

    private static final int MAX_RUNS = 100;

    private static final String READ = "heap_blks_read + coalesce(idx_blks_read, 0)";
    private static final String VISITED = READ + " + heap_blks_hit + coalesce(idx_blks_hit, 0)";

    private BudgetSuite() {}

    static void run(Bench bench) {
        Workload table = bench.table(Shape.TYPICAL, 3_000_000).differing(0);
        Workload tables = bench.table(Shape.TYPICAL, 150_000).differing(0).times(20);
        race(bench, "many tables", tables, false, RUNS, 1.3);
        // The rows of a workload are stored in random order, so the serial key needs a sorted copy.
        race(bench, "serial key", table, true, RUNS_IF_CUT, 1.3);
        race(bench, "random key", table, false, RUNS_IF_CUT, Double.NaN);
        race(bench, "random key, with hardly time for a scan", table, false, RUNS, Double.NaN);
    }

    /** Each run gets the time that a full one takes, divided by {@code parts}. */
    private static void race(
            Bench bench, String name, Workload workload, boolean sorted, double parts, double maxPages) {
        bench.race("--max-time, " + name + ": " + workload.title(), () -> {
            Contenders on = sorted ? sortedCopy(bench.on(workload)) : bench.on(workload);
            Contender start = bench.on(bench.smallTable())
                    .pgcmp("starting, with a small table")
                    .preparedBy(() -> emptyBuffers(bench));
            Contender whole = on.pgcmp("one full run").preparedBy(() -> emptyBuffers(bench));
            List<Double> runs = new ArrayList<>();
            // A run on a budget also loads its state, and keeps time in reserve. That takes about half as long as
            // starting.
            DoubleSupplier maxTime = () -> 1.5 * start.seconds() + whole.seconds() / parts;
            Contender budgeted = new Contender(
                            "--max-time, until it matches", () -> cover(on, maxTime.getAsDouble(), runs))
                    .preparedBy(() -> {
                        bench.delete("state");
                        runs.clear();
                    })
                    .checkedBy(() -> runs.size() < MAX_RUNS);
            List<Meter.Gauge> pages = List.of(
                    new Meter.Gauge("pages read", false, () -> pages(on.sides(), READ)),
                    new Meter.Gauge("pages read or hit", false, () -> pages(on.sides(), VISITED)));
            try {
                bench.run(1, pages, List.of(start, whole, budgeted));
            } finally {
                bench.servers.restart();
            }

            double longest =
                    runs.stream().mapToDouble(Double::doubleValue).max().orElse(Double.NaN);
            bench.report.atMost(1.1, "longest run / --max-time", longest);
            double ratio = budgeted.gauge(0) / whole.gauge(0);
            String measure = "pages read by " + runs.size() + " runs / by one full run";
            if (Double.isNaN(maxPages)) {
                bench.report.target(measure, ratio, "none", true);
                bench.report.atMost(1.3, "the same for each run", ratio / runs.size());
            } else {
                bench.report.atMost(maxPages, measure, ratio);
            }
            bench.report.target("the same with buffer hits", budgeted.gauge(1) / whole.gauge(1), "none", true);
        });
    }

    private static void emptyBuffers(Bench bench) {
        bench.servers.restart("shared_buffers=32MB");
    }

    private static Contenders sortedCopy(Contenders on) {
        Contenders copies = on.onCopies();
        copies.sides().both("CLUSTER t USING t_pkey");
        copies.sides().both("VACUUM (FREEZE, ANALYZE) t");
        return copies;
    }

    /** Adds each run's time, as a multiple of {@code --max-time}, to {@code runs}. */
    private static double cover(Contenders on, double maxSeconds, List<Double> runs) {
        List<String> arguments =
                on.arguments("--state=state", "--max-age=7d", "--max-time=" + Math.round(1000 * maxSeconds) + "ms");
        double peakBytes = 0;
        for (boolean matched = false; !matched && runs.size() < MAX_RUNS; ) {
            emptyBuffers(on.bench());
            long started = System.nanoTime();
            try (Program run = on.bench().launch(arguments)) {
                matched = run.exitCode() == 0;
                runs.add(Meter.secondsSince(started) / maxSeconds);
                peakBytes = Math.max(peakBytes, run.peakBytes());
            }
        }
        return peakBytes;
    }

    private static double pages(Sides sides, String counters) {
        String query = "SELECT sum(" + counters + ") FROM pg_statio_user_tables";
        return Stream.of(sides.side1(), sides.side2())
                .mapToDouble(side -> Double.parseDouble(requireNonNull(side.value(query))))
                .sum();
    }
}
