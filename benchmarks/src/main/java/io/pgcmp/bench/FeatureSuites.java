package io.pgcmp.bench;

import static java.util.Objects.requireNonNull;

import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Stream;

/** What keeping state and reporting cost. */
final class FeatureSuites {
    private static final DateTimeFormatter RUN_FOLDER =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

    private FeatureSuites() {}

    static void state(Bench bench) {
        Workload tables = bench.table(Shape.NARROW, 1_000_000).times(20);
        bench.race("--state: " + tables.title(), () -> {
            Contenders on = bench.on(tables);
            Contender plain = on.pgcmp("without state");
            Contender kept = on.pgcmp("--state", "--state=state").preparedBy(() -> bench.delete("state"));
            Contender resumed = on.pgcmp("--resume after a kill at 90%", "--state=state", "--resume")
                    .preparedBy(() -> killNearTheEnd(on, kept.seconds()));
            bench.run(plain, kept, resumed);
            bench.report.atMost(1.1, "--state / without state", kept.over(plain));
            bench.report.atMost(0.3, "--resume / --state", resumed.over(kept));
        });
    }

    /** A run that ends before it can be killed shows how long the next will take. */
    private static void killNearTheEnd(Contenders on, double seconds) {
        on.bench().delete("state");
        long started = System.nanoTime();
        try (Program run = on.bench().launch(on.arguments("--state=state"))) {
            if (run.endsWithin(0.9 * seconds)) {
                killNearTheEnd(on, Meter.secondsSince(started));
            }
        }
        Unchecked.run(() -> Thread.sleep(1000)); // Until the servers have noticed.
    }

    static void reports(Bench bench) {
        Workload table = bench.large();
        for (Workload workload :
                List.of(table, bench.medium().differing(bench.medium().set().rows() / 10))) {
            bench.race(
                    "page and metrics, " + Report.count(workload.differences()) + " differences: " + workload.title(),
                    () -> {
                        Contenders on = bench.on(workload);
                        Contender plain = on.pgcmp("without");
                        Contender reported = on.pgcmp("--html --metrics", "--html=report.html", "--metrics=pgcmp.prom");
                        bench.run(workload.equals(table) ? 3 : 1, List.of(), List.of(plain, reported));
                        bench.report.atMost(1.05, "--html --metrics / without", reported.over(plain));
                    });
        }
        bench.race("audit with a long history: " + bench.smallTable().title(), () -> {
            Contenders on = bench.on(bench.smallTable());
            Contender young = audit(on, "1 past run", 1);
            Contender old = audit(on, "1,000 past runs", 1000);
            bench.run(young, old);
            bench.report.atMost(1, "added by the history, s", old.seconds() - young.seconds());
        });
    }

    private static Contender audit(Contenders on, String name, int pastRuns) {
        Bench bench = on.bench();
        Path config = bench.file("audit.yaml", """
                version: 1
                history: history
                audits:
                  nightly: {dsn1: "%s", dsn2: "%s", table: t, keep: 2000 runs, summary: summary.json, metrics: audit.prom}
                """.formatted(
                        on.sides().side1().dsn(), on.sides().side2().dsn()));
        List<String> command = List.of("audit", "--config", config.toString());
        return on.summarizing(name, command, on.workload().answer()::equals).preparedBy(() -> {
            bench.delete("history");
            bench.launch(command).exitCode();
            Unchecked.run(() -> multiplyRun(bench.directory.resolve("history"), pastRuns));
        });
    }

    /** Copies the only run of a history to earlier hours, until there are so many. */
    private static void multiplyRun(Path history, int runs) throws IOException {
        List<Path> files;
        try (Stream<Path> found = Files.find(history, 4, (path, kind) -> path.endsWith("summary.json"));
                Stream<Path> run = Files.list(found.findAny()
                        .map(Path::getParent)
                        .orElseThrow(() -> new IllegalStateException("the audit left no history")))) {
            files = run.toList();
        }
        for (int hours = 1; hours < runs; hours++) {
            String name = RUN_FOLDER.format(Instant.now().minus(Duration.ofHours(hours)));
            for (Path file : files) {
                Path folder = requireNonNull(file.getParent()).resolveSibling(name);
                Files.copy(file, Files.createDirectories(folder).resolve(file.getFileName()));
            }
        }
    }
}
