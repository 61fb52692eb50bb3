package io.pgcmp.bench;

import io.pgcmp.bench.Meter.Gauge;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Key;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How much a comparison reads, for each kind of key, of a table that does not stay in memory. */
final class DiskSuite {
    private static final String EVICT =
            "while :; do for file; do dd if=$file iflag=nocache count=0 status=none; done; sleep 0.2; done";

    private DiskSuite() {}

    static void run(Bench bench) {
        for (Key key : Key.values()) {
            Workload workload = Workload.of(bench.medium().set().withKey(key)).differing(100);
            bench.race(
                    "100 differences, %s key: %s".formatted(key.name().toLowerCase(Locale.ROOT), workload.title()),
                    () -> race(bench, bench.on(workload)));
        }
        Workload workload = Workload.of(bench.medium().set().withKey(Key.UUID)).differing(100);
        bench.race("100 differences, uuid key, written since its last vacuum: " + workload.title(), () -> {
            Contenders on = bench.on(workload).onCopies();
            try (Sides sides = on.sides()) {
                sides.both("UPDATE t SET wallet = wallet WHERE wallet % 50 = 0");
                race(bench, on);
            }
        });
    }

    private static void race(Bench bench, Contenders on) {
        List<Database> sides = List.of(on.sides().side1(), on.sides().side2());
        List<Gauge> gauges = List.of(passes(sides.get(0), "heap"), passes(sides.get(0), "idx"));
        Contender cached = on.pgcmp("in the kernel's cache");
        Contender evicted = on.pgcmp("evicted while it runs")
                .preparedBy(() -> sides.forEach(side -> side.server().restart()));
        Contender checksum = on.baseline(Baseline.CHECKSUM);
        bench.run(1, gauges, List.of(cached, checksum));
        List<String> command = new ArrayList<>(List.of("sh", "-c", EVICT, "evict"));
        sides.forEach(side -> command.addAll(files(side)));
        try (Program unused = new Program(command, bench.directory, false)) {
            bench.run(1, gauges, List.of(evicted, on.baseline(Baseline.CHECKSUM)));
        }
        bench.report.atMost(1.1, "heaps read on side 1", evicted.gauge(0));
    }

    /** Pages that were not in shared buffers, of the heap or the index, over the pages of the heap. */
    private static Gauge passes(Database database, String part) {
        String sql =
                "SELECT %s_blks_read * 8192.0 / pg_relation_size(relid) FROM pg_statio_user_tables WHERE relname = 't'";
        return new Gauge(
                part + " pages read / heap pages", false, () -> LoadSuites.number(database, sql.formatted(part)));
    }

    /** Every segment of the table and its index. */
    private static List<String> files(Database database) {
        return database.rows("""
                SELECT current_setting('data_directory') || '/' || pg_relation_filepath(oid) || coalesce('.' || nullif(segment, 0), '')
                FROM pg_class, generate_series(0, (pg_relation_size(oid) - 1) >> 30) segment WHERE relname IN ('t', 't_pkey')""").stream().map(row -> row.get(0)).toList();
    }
}
