package io.pgcmp.bench;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Repairing against loading as many rows with COPY, and the harder cases against the plain one. */
final class RepairSuite {
    private RepairSuite() {}

    static void run(Bench bench) {
        Workload typical = bench.table(Shape.TYPICAL, 100_000);
        long rows = typical.set().rows();
        harderCases(bench, typical.differing(rows));
        race(bench, typical.differing(rows));
        race(bench, bench.table(Shape.TYPICAL, 500_000).differing(rows));
        for (Shape shape : List.of(Shape.NARROW, Shape.WIDE, Shape.MIXED)) {
            race(bench, bench.table(shape, 100_000).differing(rows));
        }
    }

    private static void harderCases(Bench bench, Workload workload) {
        bench.race("repair without a key, under a subscription, and undone: " + workload.title(), () -> {
            Contender plain = onCopies(bench, workload, "with a key", sides -> {});
            Contender keyless = onCopies(bench, workload.as(Workload.Layout.KEYLESS), "without a key", sides -> {});
            Contender subscribed = onCopies(bench, workload, "under a subscription", sides -> {
                sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
                sides.subscribeWith("copy_data = false", "pub");
            });
            Database drifted = bench.servers.holding(workload).side2();
            String dsn2 = "--dsn2=" + bench.servers.copies().side2().dsn();
            Contender undo = Contenders.program(
                    "undo",
                    () -> bench.launch(List.of("undo", "--apply", dsn2, "journal")),
                    ended -> ended.exitCode() == 0
                            && areEqual(
                                    new Sides(drifted, bench.servers.copies().side2())));
            try (Sides copies = bench.servers.copies()) {
                bench.run(keyless, subscribed, plain, undo);
            }
            bench.report.atMost(2, "without a key / with", keyless.over(plain));
            bench.report.atMost(1.5, "under a subscription / without", subscribed.over(plain));
        });
    }

    /** Repairs fresh copies of both sides. */
    private static Contender onCopies(Bench bench, Workload workload, String name, Consumer<Sides> setUp) {
        Sides originals = bench.servers.holding(workload);
        Sides copies = bench.servers.copies();
        return repair(new Contenders(bench, workload, copies), name).preparedBy(() -> {
            copies.close();
            setUp.accept(Servers.copyOf(originals));
            bench.delete("journal");
        });
    }

    private static void race(Bench bench, Workload workload) {
        long rows = workload.differences();
        bench.race("repair of " + Report.count(rows) + " rows: " + workload.title(), () -> {
            Sides drifted = bench.servers.holding(workload);
            try (Database target = Servers.copyOf(drifted.side2())) {
                Contenders on = new Contenders(bench, workload, new Sides(drifted.side1(), target));
                bench.launch(on.arguments("--format=jsonl", "--out=diff.jsonl")).exitCode();
                Contender listed =
                        repair(on, "repair --from", "--from=diff.jsonl").preparedBy(() -> drift(on, drifted.side2()));
                Contender whole = repair(on, "compare and repair").preparedBy(() -> drift(on, drifted.side2()));
                Contender library = library(on, drifted.side2());
                Contender copy = copy(bench, drifted.side2(), target, rows);
                bench.run(listed, whole, library, copy);
                for (Contender each : List.of(listed, whole)) {
                    bench.report.atMost(5, each.name + " / COPY", each.over(copy));
                    bench.report.withinMemory(each);
                }
            }
        });
    }

    private static Contender repair(Contenders on, String name, String... options) {
        List<String> command =
                Bench.join(List.of("repair", "--apply", "--delete", "--journal=journal"), on.arguments(options));
        return Contenders.program(
                name, () -> on.bench().launch(command), ended -> ended.exitCode() == 0 && areEqual(on.sides()));
    }

    /** In this JVM, after it has done the same work once. */
    private static Contender library(Contenders on, Database drifted) {
        Request request = Request.of(
                        on.sides().side1().dsn(), on.sides().side2().dsn())
                .with(Options.TABLE, "t")
                .with(RepairOptions.APPLY)
                .with(RepairOptions.DELETE)
                .with(
                        RepairOptions.JOURNAL,
                        on.bench().directory.resolve("journal").toString());
        Contender library = new Contender("compare and repair, as a library", () -> {
            Pgcmp.repair(request, Listener.NONE, OutputStream.nullOutputStream())
                    .remaining()
                    .close();
            return Double.NaN;
        });
        return library.checkedBy(() -> areEqual(on.sides())).preparedBy(() -> {
            if (library.samples.isEmpty()) {
                drift(on, drifted);
                double unused = library.work.getAsDouble();
            }
            drift(on, drifted);
        });
    }

    private static void drift(Contenders on, Database drifted) {
        Servers.copyOf(drifted);
        on.bench().delete("journal");
    }

    private static boolean areEqual(Sides sides) {
        String checksum = "SELECT sum(hashtextextended(t::text, 0)) FROM t";
        return Objects.equals(sides.side1().value(checksum), sides.side2().value(checksum));
    }

    /** Takes rows out of the table, untimed, and loads them again. */
    private static Contender copy(Bench bench, Database drifted, Database target, long rows) {
        Path unload = bench.file("unload.sql", """
                \\copy (DELETE FROM t WHERE id IN (SELECT id FROM t LIMIT %s) RETURNING *) TO rows.txt
                VACUUM t; CHECKPOINT;""".formatted(rows));
        Path load = bench.file("load.sql", "\\copy t FROM rows.txt");
        return new Contender("COPY", () -> bench.psql(target, load).succeed().peakBytes())
                .preparedBy(() -> bench.psql(Servers.copyOf(drifted), unload).succeed());
    }
}
