package io.pgcmp.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Programs;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Makes the contenders for one loaded workload. */
record Contenders(Bench bench, Workload workload, Sides sides) {
    /** The same on copies of the databases, which may be changed. */
    Contenders onCopies() {
        return new Contenders(bench, workload, Servers.copyOf(sides));
    }

    /** Writes what a default run writes, and the summary that its answer is read from. */
    Contender pgcmp(String name, String... options) {
        return pgcmp(name, arguments(options), workload.answer()::equals);
    }

    Contender pgcmp(String name, List<String> arguments, Predicate<Counts> isRight) {
        return summarizing(name, Bench.join(arguments, List.of("--summary", "summary.json")), isRight);
    }

    /** Any pgcmp command that leaves its answer in summary.json. */
    Contender summarizing(String name, List<String> arguments, Predicate<Counts> isRight) {
        int verdict = workload.differences() == 0 ? 0 : 1;
        return program(
                name,
                () -> bench.launch(arguments),
                ended -> ended.exitCode() == verdict && isRight.test(counts(bench.directory.resolve("summary.json"))));
    }

    List<String> arguments(String... options) {
        return Bench.join(selection(sides.side1().dsn(), sides.side2().dsn()), List.of(options));
    }

    List<String> selection(String dsn1, String dsn2) {
        return List.of("--dsn1", dsn1, "--dsn2", dsn2, workload.tables() == 1 ? "--table=t" : "--all");
    }

    /** The library on one table in this JVM, after it has done the same work once. Its memory cannot be told from the rest. */
    Contender library(String name, String method) {
        Request request = Request.of(sides.side1().dsn(), sides.side2().dsn())
                .with(Options.TABLE, "t")
                .with(Options.METHOD, method)
                .with(Options.OUT, bench.directory.resolve("pgcmp.out").toString());
        AtomicReference<Counts> found = new AtomicReference<>(Counts.ZERO);
        Contender library = new Contender(name, () -> {
            try (Result result = Pgcmp.compareAndReport(request, Listener.NONE, OutputStream.nullOutputStream())) {
                found.set(result.counts());
            }
            return Double.NaN;
        });
        return library.checkedBy(() -> workload.answer().equals(found.get())).preparedBy(() -> {
            if (library.samples.isEmpty()) {
                double unused = library.work.getAsDouble();
            }
        });
    }

    /** Only the servers' work: both sides at once, with the output thrown away and no difference located. */
    Contender baseline(Baseline baseline) {
        Path script = bench.directory.resolve("baseline.sql");
        return new Contender(baseline.toString(), () -> {
                    try (Program first = bench.psql(sides.side1(), script);
                            Program second = bench.psql(sides.side2(), script)) {
                        first.succeed();
                        second.succeed();
                        return Double.NaN;
                    }
                })
                .preparedBy(() -> bench.file("baseline.sql", baseline.sql(workload.set(), sides.side1())));
    }

    /** pg_comparator with its C extension, if both are installed, and its fastest options. Needs an integer key. */
    List<Contender> peers() {
        if (Programs.find("pg_comparator").isEmpty()
                || !sides.side1().isTrue("SELECT true FROM pg_available_extensions WHERE name = 'pgcmp'")) {
            return List.of();
        }
        sides.both("CREATE EXTENSION IF NOT EXISTS pgcmp");
        List<String> command = List.of(
                "pg_comparator",
                "--use-key",
                "--aggregate=xor",
                "--checksum-function=fnv",
                "--folding-factor=9",
                "--size=" + workload.set().rows(),
                url(sides.side1()),
                url(sides.side2()));
        Counts answer = workload.answer();
        return List.of(program("pg_comparator", () -> new Program(command, bench.directory, true), ended -> {
            ToLongFunction<String> lines = verb ->
                    ended.output().lines().filter(line -> line.startsWith(verb)).count();
            return lines.applyAsLong("UPDATE ") == answer.changed()
                    && lines.applyAsLong("INSERT ") == answer.missing()
                    && lines.applyAsLong("DELETE ") == answer.extra();
        }));
    }

    /** Runs a program to its end. After a wrong answer, what it printed goes to standard error. */
    static Contender program(String name, Supplier<Program> start, Predicate<Program> isRight) {
        Program[] last = new Program[1];
        return new Contender(name, () -> {
                    last[0] = start.get();
                    return last[0].peakBytes();
                })
                .checkedBy(() -> {
                    boolean right = isRight.test(last[0]);
                    if (!right) {
                        System.err.println("bench: wrong answer: " + last[0].describe());
                    }
                    return right;
                });
    }

    static Counts counts(Path summary) {
        Counts sum = Counts.ZERO;
        for (JsonNode table : Unchecked.get(() -> new ObjectMapper().readTree(summary.toFile()))
                .path("tables")) {
            sum = sum.plus(new Counts(
                    table.path("rows1").asLong(),
                    table.path("rows2").asLong(),
                    table.path("changed").asLong(),
                    table.path("missing").asLong(),
                    table.path("extra").asLong(),
                    table.path("unsettled").asLong()));
        }
        return sum;
    }

    private static String url(Database database) {
        return database.dsn().replace("postgresql:", "pgsql:") + "/t";
    }
}
