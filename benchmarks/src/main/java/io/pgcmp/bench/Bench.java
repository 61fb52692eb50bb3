package io.pgcmp.bench;

import io.pgcmp.model.PgcmpException;
import io.pgcmp.testdata.DataSet;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Programs;
import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a suite works with: the servers, workloads at the chosen scale, a directory for files, and races. */
final class Bench implements AutoCloseable {
    record Settings(double scale, int rounds, String only, String skip, Path launcher, Path chart) {}

    final Settings settings;
    final Servers servers;
    final Report report = new Report();
    final Path directory = Unchecked.get(() -> Files.createTempDirectory("pgcmp-bench"));

    Bench(Settings settings, Servers servers) {
        this.settings = settings;
        this.servers = servers;
        System.out.printf(
                "# pgcmp benchmarks%n%nPostgreSQL %s, Java %s, %d %s cores; scale %s, median of %d.%n",
                servers.side1().database("postgres").value("SHOW server_version"),
                Runtime.version(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                settings.scale(),
                settings.rounds());
    }

    /** The launcher's first comparison after a build makes its class archive, which no race should pay for. */
    void warmLauncher() {
        launch(on(smallTable()).arguments()).exitCode();
    }

    /** So many at the chosen scale, rounded up to a multiple of {@code unit}. */
    int scaled(int count, int unit) {
        return Math.toIntExact(unit * (long) Math.ceil(count * settings.scale() / unit));
    }

    Workload table(Shape shape, int rows) {
        return Workload.of(DataSet.of(shape, scaled(rows, 1000)));
    }

    /** The largest table. */
    Workload large() {
        return table(Shape.NARROW, 10_000_000);
    }

    /** The table that most suites share. */
    Workload medium() {
        return table(Shape.NARROW, 5_000_000);
    }

    /** The same at every scale. */
    Workload smallTable() {
        return Workload.of(DataSet.of(Shape.NARROW, 1000));
    }

    Workload smallTables(int count) {
        return Workload.of(DataSet.of(Shape.NARROW, 100)).times(scaled(count, 1));
    }

    /** Loads a workload if need be, and gives the contenders that can run on it. */
    Contenders on(Workload workload) {
        return new Contenders(this, workload, servers.holding(workload));
    }

    /** Declares a race, unless {@code --only} leaves it out; then not even its data is loaded. */
    void race(String title, Runnable body) {
        if (Pattern.compile(settings.only()).matcher(title).find()) {
            report.begin(title);
            try {
                body.run();
            } catch (IllegalStateException | PgcmpException e) {
                report.failed(e);
            }
        }
    }

    void run(Contender... contenders) {
        run(1, List.of(), List.of(contenders));
    }

    /** Runs the contenders in turns, so that a drifting machine slows all alike; {@code repeats} times in a round. */
    void run(int repeats, List<Meter.Gauge> gauges, List<Contender> contenders) {
        Meter meter = new Meter(servers, gauges);
        List<Contender> chosen = contenders.stream()
                .filter(each ->
                        !Pattern.compile(settings.skip()).matcher(each.name).find())
                .toList();
        for (int round = 0; round < repeats * settings.rounds(); round++) {
            chosen.forEach(each -> each.runOnce(meter));
        }
        report.figures(gauges, chosen);
    }

    Path file(String name, String content) {
        return Unchecked.get(() -> Files.writeString(directory.resolve(name), content));
    }

    void delete(String name) {
        Programs.run(List.of("rm", "-rf", directory.resolve(name).toString()));
    }

    /** Starts pgcmp. */
    Program launch(List<String> arguments) {
        return new Program(join(List.of(settings.launcher().toString()), arguments), directory, true);
    }

    /** Starts one of PostgreSQL's client programs on a database, with its output thrown away. */
    Program client(String name, Database database, String... arguments) {
        Path program = database.server()
                .tool(name)
                .or(() -> Programs.find(name))
                .orElseThrow(() -> new IllegalStateException("the benchmarks need " + name));
        return new Program(
                join(join(List.of(program.toString()), List.of(arguments)), List.of(database.dsn())), directory, false);
    }

    Program psql(Database database, Path script) {
        return client("psql", database, "-XqAt", "-vON_ERROR_STOP=1", "-f", script.toString());
    }

    static <T> List<T> join(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    @Override
    public void close() {
        delete("");
    }
}
