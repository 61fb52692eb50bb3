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

/** Repairing against loading as many rows with COPY. */
final class RepairSuite {
    private RepairSuite() {}

    static void run(Bench bench) {
        Workload typical = bench.table(Shape.TYPICAL, 100_000);
        long rows = typical.set().rows();
        race(bench, typical.differing(rows));
        race(bench, bench.table(Shape.TYPICAL, 500_000).differing(rows));
        for (Shape shape : List.of(Shape.NARROW, Shape.WIDE, Shape.MIXED)) {
            race(bench, bench.table(shape, 100_000).differing(rows));
        }
    }

    private static void race(Bench bench, Workload workload) {
        long rows = workload.differences();
        bench.race("repair of " + Report.count(rows) + " rows: " + workload.title(), () -> {
            Sides drifted = bench.servers.holding(workload);
            try (Database target = Servers.copyOf(drifted.side2())) {
                Contenders on = new Contenders(bench, workload, new Sides(drifted.side1(), target));
                bench.launch(on.arguments("--format=jsonl", "--out=diff.jsonl")).exitCode();
                Contender listed = repair(on, drifted.side2(), "repair --from", "--from=diff.jsonl");
                Contender whole = repair(on, drifted.side2(), "compare and repair");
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

    private static Contender repair(Contenders on, Database drifted, String name, String... options) {
        List<String> command =
                Bench.join(List.of("repair", "--apply", "--delete", "--journal=journal"), on.arguments(options));
        return Contenders.program(
                        name, () -> on.bench().launch(command), ended -> ended.exitCode() == 0 && areEqual(on.sides()))
                .preparedBy(() -> drift(on, drifted));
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
