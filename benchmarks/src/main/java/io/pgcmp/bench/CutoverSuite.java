package io.pgcmp.bench;

import io.pgcmp.testdata.Sides;
import java.util.List;

/** What a rehearsal of a cut-over costs. */
final class CutoverSuite {
    private CutoverSuite() {}

    static void run(Bench bench) {
        Workload workload = bench.smallTables(1000).differing(0);
        bench.race("a rehearsal: " + workload.title(), () -> {
            Sides original = bench.servers.holding(workload);
            try (Sides sides = Servers.copyOf(original)) {
                sides.side1().execute("CREATE PUBLICATION pub FOR ALL TABLES");
                sides.subscribeWith("copy_data = false", "pub");
                List<String> arguments = List.of(
                        "cutover",
                        "--rehearse",
                        "--dsn1",
                        sides.side1().dsn(),
                        "--dsn2",
                        sides.side2().dsn(),
                        "--subscription=sub",
                        "--summary=summary.json");
                Contender rehearsal = Contenders.program(
                        "cutover --rehearse",
                        () -> bench.launch(arguments),
                        ended -> ended.exitCode() == 0 && ended.output().contains(" " + workload.tables() + " table"));
                Contender small = bench.on(bench.smallTable()).pgcmp("comparing one small table");
                bench.run(5, List.of(), List.of(rehearsal, small));
                bench.report.atMost(3, "rehearsal / one small table", rehearsal.over(small));
            }
        });
    }
}
