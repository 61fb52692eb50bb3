package io.pgcmp.bench;

import io.pgcmp.model.Counts;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.util.List;
import java.util.function.Consumer;

/** Peak resident memory on the data that strains it most: huge values, and many rows under one key. */
final class MemorySuite {
    private static final int MAX_MEGABYTES = 512;

    /** Above that, a differing row may take so many times its size. */
    private static final int MAX_ROW_SIZES = 5;

    private final Bench bench;

    private MemorySuite(Bench bench) {
        this.bench = bench;
    }

    static void run(Bench bench) {
        MemorySuite suite = new MemorySuite(bench);
        for (int megabytes : List.of(bench.scaled(50, 1), bench.scaled(200, 1))) {
            suite.hugeValue("text", "'€' || %s", megabytes, true);
            suite.hugeValue("bytea", "convert_to(%s, 'UTF8')", megabytes, true);
            suite.hugeValue("jsonb", "jsonb_build_array(%s)", megabytes, true);
            suite.hugeValue("text", "'€' || %s", megabytes, false);
        }
        suite.rowsUnderOneKey(bench.scaled(1_000_000, 1));
        suite.duplicates(bench.scaled(2_000_000, 1));
    }

    private void hugeValue(String type, String value, int megabytes, boolean keyed) {
        race("a differing " + type + " value of " + megabytes + " MB" + (keyed ? "" : ", no key"), sides -> {
            sides.both("CREATE TABLE t (id int " + (keyed ? "PRIMARY KEY" : "") + ", v " + type + ")");
            String insert = "INSERT INTO t VALUES (1, " + value + ")";
            sides.side1().execute(insert.formatted("(repeat('x', " + (megabytes << 20) + ") || 1)"));
            sides.side2().execute(insert.formatted("(repeat('x', " + (megabytes << 20) + ") || 2)"));
            Counts answer = keyed ? new Counts(1, 1, 1, 0, 0, 0) : new Counts(1, 1, 0, 1, 1, 0);
            measure(
                    Math.max(MAX_MEGABYTES, MAX_ROW_SIZES * megabytes),
                    compare("blocks, with the page", sides, answer, "--method=blocks", "--html=page.html"),
                    compare("digest, jsonl", sides, answer, "--method=digest", "--format=jsonl", "--out=diff.jsonl"),
                    summarizing("merge", List.of("merge", "diff.jsonl"), answer),
                    live(sides, answer));
        });
    }

    private void rowsUnderOneKey(int rows) {
        race(Report.count(rows) + " differing rows under one key", sides -> {
            String create = "CREATE TABLE t AS SELECT 1 AS k, n, md5(n || '%s') FROM generate_series(1, %d) n";
            sides.side1().execute(create.formatted("one", rows));
            sides.side2().execute(create.formatted("two", rows));
            Counts answer = new Counts(rows, rows, rows, 0, 0, 0);
            measure(
                    MAX_MEGABYTES,
                    compare("--key", sides, answer, "--key=k"),
                    compare("--key and --filter", sides, answer, "--key=k", "--filter=n > 0"),
                    live(sides, answer, "--key=k"));
        });
    }

    private void duplicates(int rows) {
        race("repair of one row among " + Report.count(rows) + " equal ones, no key", sides -> {
            sides.both("CREATE TABLE t AS SELECT 1 AS n, 'same' AS v FROM generate_series(1, " + rows + ")");
            List<String> command = Bench.join(List.of("repair", "--apply", "--journal=journal"), selection(sides));
            Database side2 = sides.side2();
            Contender repair = Contenders.program(
                    "repair",
                    () -> bench.launch(command),
                    ended -> ended.exitCode() == 0 && side2.isTrue("SELECT count(*) = " + rows + " FROM t"));
            measure(MAX_MEGABYTES, repair.preparedBy(() -> {
                bench.delete("journal");
                side2.execute("DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t)");
            }));
        });
    }

    private void race(String title, Consumer<Sides> body) {
        bench.race("memory: " + title, () -> {
            try (Sides sides = Sides.create(bench.servers.side1(), bench.servers.side2())) {
                body.accept(sides);
            }
        });
    }

    /** One after the other, since a later contender may change the set-up. */
    private void measure(int maxMegabytes, Contender... contenders) {
        for (Contender each : contenders) {
            bench.run(each);
            bench.report.atMost(maxMegabytes, "peak memory of " + each.name + ", MB", each.peakMegabytes());
        }
    }

    private Contender live(Sides sides, Counts answer, String... options) {
        return compare("under a subscription", sides, answer, options).preparedBy(() -> {
            if (!sides.side1().isTrue("SELECT true FROM pg_publication")) {
                sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
                sides.subscribeWith("copy_data = false", "pub");
            }
        });
    }

    private Contender compare(String name, Sides sides, Counts answer, String... options) {
        return summarizing(name, Bench.join(selection(sides), List.of(options)), answer);
    }

    private Contender summarizing(String name, List<String> arguments, Counts answer) {
        return Contenders.program(
                name,
                () -> bench.launch(Bench.join(arguments, List.of("--summary=summary.json"))),
                ended -> ended.exitCode() == 1
                        && answer.equals(Contenders.counts(bench.directory.resolve("summary.json"))));
    }

    private static List<String> selection(Sides sides) {
        return List.of("--dsn1", sides.side1().dsn(), "--dsn2", sides.side2().dsn(), "--table=t");
    }
}
