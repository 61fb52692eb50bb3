package io.pgcmp.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.testdata.Shape;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.util.List;

/**
 * What telling causes costs, against the same run where the servers refuse their commit timestamps. That run still keeps
 * and sums each row's transaction IDs, which takes about 3% of its profile, so only 7 of the 10% allowed are left.
 */
final class CauseSuite {
    private static final String ROLE = "cause_reader";
    private static final String FUNCTION = " ON FUNCTION pg_xact_commit_timestamp_origin(xid) ";

    private CauseSuite() {}

    static void run(Bench bench) {
        Workload table = bench.table(Shape.NARROW, 1_000_000);
        long rows = table.set().rows();
        String update = "UPDATE t SET total = total + 1 WHERE ";
        race(bench, table, "one transaction", update + "id % 10 = 0");
        race(bench, table, "a transaction each", """
                DO $$ BEGIN FOR n IN 10 .. %d BY 10 LOOP %s id = n; COMMIT; END LOOP; END $$""".formatted(rows, update));
    }

    private static void race(Bench bench, Workload table, String how, String drift) {
        long differences = table.set().rows() / 10;
        bench.race(Report.count(differences) + " rows written on side 2 in " + how + ": " + table.title(), () -> {
            track(bench, "on");
            try (Sides sides = LoadSuites.subscribed(bench, table.differing(0)).sides()) {
                sides.side2().execute(drift);
                sides.both(
                        "DROP ROLE IF EXISTS %1$s; CREATE ROLE %1$s LOGIN; GRANT SELECT ON t TO %1$s".formatted(ROLE));
                Contenders on = new Contenders(bench, table.differing(differences), sides);
                Contender without = contender(on, "commit times refused", "REVOKE ALL" + FUNCTION + "FROM PUBLIC", 0);
                Contender with = contender(on, "with causes", "GRANT ALL" + FUNCTION + "TO PUBLIC", differences);
                bench.run(3, List.of(), List.of(without, with));
                bench.report.atMost(1.07, "with causes / commit times refused", with.over(without));
            } finally {
                track(bench, "off");
            }
        });
    }

    private static Contender contender(Contenders on, String name, String grant, long explained) {
        List<String> arguments =
                on.selection(on.sides().side1().dsn(ROLE), on.sides().side2().dsn(ROLE));
        return on.pgcmp(
                        name,
                        arguments,
                        found -> found.changed() == on.workload().differences()
                                && writtenOnSide2(on.bench()) == explained)
                .preparedBy(() -> on.sides().both(grant));
    }

    private static long writtenOnSide2(Bench bench) {
        JsonNode summary = Unchecked.get(() -> new ObjectMapper()
                .readTree(bench.directory.resolve("summary.json").toFile()));
        JsonNode first = summary.path("causes").path(0);
        return first.path("cause").asText().equals("written_on_side2")
                ? first.path("rows").asLong()
                : 0;
    }

    private static void track(Bench bench, String setting) {
        List.of(bench.servers.side1(), bench.servers.side2())
                .forEach(server -> server.restart("track_commit_timestamp=" + setting));
    }
}
