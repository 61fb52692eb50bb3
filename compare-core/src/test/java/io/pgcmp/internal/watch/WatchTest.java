package io.pgcmp.internal.watch;

import static io.pgcmp.Comparing.request;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.io.LockFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.internal.watch.Watching.Proved;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a watcher notices, and what its proof covers. */
class WatchTest {
    private static final String TABLE =
            "CREATE TABLE t (id int PRIMARY KEY, value int); INSERT INTO t SELECT i, 0 FROM generate_series(1, 5) i;";

    @TempDir
    Path state;

    @Test
    @Tag("versions")
    void driftShowsUntilItIsRepairedAndNoSlotIsLeft() throws IOException {
        try (Sides sides = Sides.create()) {
            sides.both(TABLE);
            sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
            sides.subscribeWith("copy_data = false", "pub");
            sides.side2().execute("DELETE FROM t WHERE id = 1");
            Path summary = state.resolve("summary.json");
            Path metrics = state.resolve("watch.prom");
            Request request = request(
                    sides, "--subscription", "sub", "--summary", summary.toString(), "--metrics", metrics.toString());
            try (Watching watching = new Watching(request, state).awaitProven()) {
                sides.side1().execute("UPDATE t SET value = 1 WHERE id = 2");
                sides.side2().execute("UPDATE t SET value = 9 WHERE id = 3");
                assertThat(watching.awaitShown(shown -> shown.counts().changed() > 0)
                                .differences())
                        .containsExactly("public.t missing [1] [0] null", "public.t changed [3] [0] [9]");
                assertThat(Files.readString(summary))
                        .contains("\"status\":\"different\"", "\"unproven\":[]")
                        .containsPattern("\"verified_lsn\":\"\\w+/\\w+\"");
                assertThat(Files.readString(metrics))
                        .contains(
                                "pgcmp_watch_lag_seconds{",
                                "pgcmp_watch_verified_timestamp_seconds{",
                                "kind=\"missing\"} 1");

                assertThatThrownBy(() -> Pgcmp.watch(
                                request.with(Options.STATE, state.toString()),
                                Listener.NONE,
                                OutputStream.nullOutputStream()))
                        .hasMessageStartingWith("another watcher is running");
                assertThat(Files.readString(summary)).contains("\"status\":\"different\"");

                sides.side2().execute("UPDATE t SET value = 0 WHERE id = 3; INSERT INTO t VALUES (1, 0)");
                Proved proved = watching.prove();
                assertThat(proved.unproven()).isEmpty();
                assertThat(proved.rows().status()).isEqualTo(Status.MATCH);
                assertThat(watching.stop().status()).isEqualTo(Status.MATCH);
            }
            assertThat(Files.readString(summary)).contains("\"status\":\"match\"");
            Slots.awaitNone(sides.side1());
            Slots.awaitNone(sides.side2());
        }
    }

    /** Side 2 is held up before the table is altered, so every generation that sees this lies beyond what it has applied. */
    @Test
    void aTableIsComparedAgainOnlyOnceSide2HasAppliedTheWriteUnlessItAlwaysIs() {
        try (Sides sides = Sides.create()) {
            sides.both(TABLE + "CREATE TABLE other (id int PRIMARY KEY); CREATE TABLE filtered (id int PRIMARY KEY)");
            sides.both("CREATE TABLE unpublished (id int PRIMARY KEY)");
            sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t, other, filtered");
            sides.subscribeWith("copy_data = false", "pub");
            Request request = request(sides, "--all", "--settle", "100ms")
                    .forTables("filtered", Request.EMPTY.with(Options.FILTER, "id > 0"));
            try (Watching watching = new Watching(request, state).awaitProven("public.filtered")) {
                Holding lag = Holding.lock(sides.side2(), "other", "SHARE");
                try (lag) {
                    sides.side1().execute("INSERT INTO other VALUES (1); INSERT INTO filtered VALUES (1)");
                    watching.awaitShown(shown -> shown.counts().unsettled() == 2);
                    sides.side1().execute("ALTER TABLE t SET (fillfactor = 90); UPDATE t SET value = 1");
                    watching.awaitShown(shown -> watching.status().unproven().size() == 2);
                    sides.side1().execute("INSERT INTO other VALUES (2)");
                    assertThat(watching.awaitShown(shown -> shown.counts().unsettled() > 2)
                                    .differences())
                            .noneMatch(line -> line.startsWith("public.t "));
                    assertThat(watching.status().unproven()).hasSize(2);

                    // The table that waits holds up no other's comparison.
                    sides.side1().execute("INSERT INTO filtered VALUES (2)");
                    sides.side2().execute("TRUNCATE unpublished; INSERT INTO unpublished VALUES (1)");
                    watching.awaitShown(shown -> shown.differences().size() == 5);
                    assertThat(watching.shown().differences()).noneMatch(line -> line.startsWith("public.t "));
                    sides.side2().execute("DELETE FROM unpublished");
                }
                watching.awaitShown(shown -> shown.status() == Status.MATCH);
            }
        }
    }

    /** Each table gets the same writes on one side, and then on the other. The watcher has to find them by key alone. */
    @Test
    @Tag("versions")
    void keysOfEveryKindAreFoundInTheStreams() {
        // Side 1's type, side 2's, and two values.
        List<List<String>> keys = List.of(
                List.of("text", "text", "E'it''s ]: \\\\ new-tuple: \\n\\té'", "'null'"),
                List.of("bool", "bool", "true", "false"),
                List.of("bit(3)", "bit(3)", "B'101'", "B'001'"),
                List.of("char(4)", "char(4)", "'a'", "''"),
                List.of("float8", "float8", "0.1::float8 + 0.2", "'NaN'"),
                List.of("bytea", "bytea", "'\\x0027'", "''"),
                List.of("timestamptz", "timestamptz", "'2020-01-01 00:00+02'", "'infinity'"),
                List.of("interval", "interval", "'1 day 2 hours'", "'-1 mon'"),
                List.of("text[]", "text[]", "'{\"a b\",NULL}'", "'{}'"),
                List.of("\"Odd ]: \"\"type\"", "\"Odd ]: \"\"type\"", "'x y'", "'z'"),
                List.of("int", "bigint", "1", "-2"),
                List.of("numeric(6, 2)", "numeric(8, 4)", "1.5", "2"),
                List.of("inet", "cidr", "'10.0.0.1'", "'10.0.0.2'"),
                List.of("date", "timestamp", "'2020-01-01'", "'2020-01-02'"));
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TYPE \"Odd ]: \"\"type\" AS ENUM ('x y', 'z')");
            String create =
                    "CREATE TABLE \"T. %1$d\" (note text, \"the \"\"key\" %2$s PRIMARY KEY); INSERT INTO \"T. %1$d\" VALUES ('a''b', %3$s);";
            String move = "UPDATE \"T. %1$d\" SET \"the \"\"key\" = %4$s;";
            BiFunction<String, Integer, String> forAll = (sql, type) -> IntStream.range(0, keys.size())
                    .mapToObj(i -> sql.formatted(
                            i,
                            keys.get(i).get(type),
                            keys.get(i).get(2),
                            keys.get(i).get(3)))
                    .collect(joining());
            sides.side1()
                    .execute(forAll.apply(create, 0) + "ALTER DATABASE "
                            + sides.side1().name() + " SET IntervalStyle = iso_8601");
            sides.side2()
                    .execute(forAll.apply(create, 1) + "ALTER DATABASE "
                            + sides.side2().name() + " SET bytea_output = escape");
            try (Watching watching = new Watching(request(sides, "--all"), state).awaitProven()) {
                for (String write : List.of(move, "DELETE FROM \"T. %1$d\";")) {
                    for (Database side : write.equals(move)
                            ? List.of(sides.side1(), sides.side2())
                            : List.of(sides.side2(), sides.side1())) {
                        side.execute(forAll.apply(write, 0));
                        assertProvenAsCompared(watching, sides);
                    }
                }
            }
        }
    }

    @Test
    @Tag("versions")
    void tablesWithoutAKeyAndPartitionsAreFollowedByKey() {
        String large = "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 300) i)";
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TABLE keyless (a int, b text, c text); ALTER TABLE keyless REPLICA IDENTITY FULL;
                    INSERT INTO keyless VALUES (NULL, NULL, NULL), (1, 'twin', NULL), (1, 'twin', NULL), (2, NULL, %s)""".formatted(large));
            sides.side1().execute("""
                    CREATE TABLE p (id int PRIMARY KEY, value int) PARTITION BY RANGE (id);
                    CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10);
                    CREATE TABLE high (value int, id int NOT NULL); ALTER TABLE p ATTACH PARTITION high DEFAULT""");
            sides.side2().execute("CREATE TABLE p (value int, id int PRIMARY KEY)");
            sides.both("INSERT INTO p (id, value) VALUES (1, 1), (2, 2), (11, 11)");
            try (Watching watching = new Watching(request(sides, "--all"), state).awaitProven()) {
                for (Database side : List.of(sides.side1(), sides.side2())) {
                    side.execute("""
                            DELETE FROM keyless WHERE a IS NULL; UPDATE keyless SET a = 3 WHERE a = 2; INSERT INTO keyless VALUES (1, 'twin');
                            UPDATE p SET id = 12 WHERE id = 1; UPDATE p SET value = 0 WHERE id = 11;
                            SELECT pg_logical_emit_message(true, 'other', '\\x00ff'::bytea)""");
                    assertProvenAsCompared(watching, sides);
                }
            }
        }
    }

    @Test
    void aKeyIsFoundUnderItsOwnSidesNameAndTimeZone() {
        try (Sides sides = Sides.create()) {
            sides.side1()
                    .execute(
                            "CREATE TABLE t (a int, b int, at timestamp, PRIMARY KEY (a, at)); INSERT INTO t SELECT i, 10 * i, '2020-06-01 12:00' FROM generate_series(1, 3) i");
            sides.side2().execute("""
        CREATE SCHEMA s; CREATE TABLE s.u (b int, a int, at timestamptz, PRIMARY KEY (b, at));
        INSERT INTO s.u SELECT i, 10 * i, '2020-06-01 12:00+09' FROM generate_series(1, 3) i""");
            Request request = request(
                    sides,
                    "--table",
                    "t",
                    "--timezone",
                    "Asia/Tokyo",
                    "--map",
                    "public.t=s.u",
                    "--map",
                    "public.t.a=b",
                    "--map",
                    "public.t.b=a");
            try (Watching watching = new Watching(request, state).awaitProven()) {
                sides.side1().execute("DELETE FROM t WHERE a = 1");
                sides.side2().execute("UPDATE s.u SET a = 0 WHERE b = 2");
                Proved proved = watching.prove();
                assertThat(proved.unproven()).isEmpty();
                assertThat(proved.rows().differences())
                        .hasSize(2)
                        .isEqualTo(Comparing.compare(request).differences());
            }
        }
    }

    private static void assertProvenAsCompared(Watching watching, Sides sides) {
        Proved proved = watching.prove();
        assertThat(proved.unproven()).isEmpty();
        assertThat(proved.rows().errors()).isEmpty();
        assertThat(proved.rows().differences())
                .isEqualTo(Comparing.compare(sides, "--all").differences());
    }

    @Test
    @Tag("versions")
    void whatNoStreamShowsIsComparedInFull() {
        try (Sides sides = Sides.create()) {
            sides.both(TABLE + """
                    CREATE UNLOGGED TABLE cache AS TABLE t; CREATE VIEW v AS TABLE t; CREATE TABLE filtered AS TABLE t;
                    CREATE TABLE named AS SELECT 't'::regclass AS relation; CREATE TABLE parent (id int);
                    CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE); INSERT INTO deferred VALUES (1)""");
            sides.side1().execute("CREATE TABLE child () INHERITS (parent)");
            Request request = request(sides, "--all", "--table", "v")
                    .forTables("filtered", Request.EMPTY.with(Options.FILTER, "id > 1"));
            try (Watching watching = new Watching(request, state)) {
                watching.awaitProven("public.cache", "public.v", "public.filtered", "public.named", "public.parent");
                assertThat(Watching.reasons(Watching.withRun(request, run -> WatchProof.preview(run, state))))
                        .hasSize(5)
                        .containsEntry("public.cache", "it is unlogged on side 1")
                        .containsEntry("public.v", "it is a view on side 1");
                sides.side2()
                        .execute(
                                "DELETE FROM cache WHERE id = 1; UPDATE deferred SET id = 2; CREATE TABLE newer (id int)");
                sides.side1().execute("CREATE TABLE newer AS SELECT 1 AS id");
                List<String> expected = List.of(
                        "public.cache missing [1, 0] [1, 0] null", "public.deferred missing [1] [] null",
                        "public.deferred extra [2] null []", "public.newer missing [1] [1] null");
                assertThat(watching.prove().rows().differences()).isEqualTo(expected);
                watching.awaitShown(shown -> shown.differences().equals(expected));
                assertThat(watching.shown().notes()).contains("compared in full, because it is unlogged on side 1");
            }
        }
    }

    @Test
    void aWatcherThatIsForeignStuckOrGoneProvesNothing() throws IOException {
        try (Sides sides = Sides.create();
                Sides others = Sides.create()) {
            sides.both(TABLE + "CREATE TABLE u (id int)");
            others.both(TABLE);

            Request all = request(sides, "--all");
            try (Watching watching = new Watching(request(sides, "--table", "t"), state).awaitProven()) {
                assertThat(watching.prove().unproven()).isEmpty();
                assertThat(Watching.prove(all, state).unproven())
                        .isEqualTo(Map.of("public.u", "the watcher does not follow it"));
                assertThat(Watching.prove(request(sides, "--table", "t", "--exclude-columns", "value"), state)
                                .unproven())
                        .containsValue("the watcher has other options for what is compared");
                assertThat(Watching.prove(request(others, "--table", "t"), state)
                                .unproven())
                        .containsValue("the watcher is connected to other databases");
            }
            assertThat(Watching.prove(all, state).unproven()).hasSize(2);
            // As a process that was killed leaves it, and then as one that is frozen.
            ProofFiles files = new ProofFiles(state);
            files.beat();
            assertThat(Watching.prove(all, state).unproven().get("public.t")).startsWith("no watcher answers");
            FileChannel lock = LockFile.take(files.lock()).orElseThrow();
            assertThat(Watching.prove(all.with(Options.NET_TIMEOUT, "3s"), state)
                            .unproven()
                            .get("public.t"))
                    .startsWith("no watcher answers");
            LockFile.release(lock);
            assertThat(files.questions()).isEmpty();
        }
    }

    @Test
    void aWatcherOfSomeRowsProvesNothingOfTheOthers() {
        try (Sides sides = Sides.create()) {
            assumeTrue(sides.side1().server().majorVersion() >= 15);
            sides.both(TABLE);
            sides.side1()
                    .execute("CREATE PUBLICATION pub FOR TABLE t WHERE (id > 1); UPDATE t SET value = 1 WHERE id = 1");
            try (Watching watching = new Watching(request(sides, "--publication", "pub"), state).awaitProven()) {
                assertThat(watching.prove().rows().status()).isEqualTo(Status.MATCH);
                Proved all = Watching.prove(request(sides, "--table", "t"), state);
                assertThat(all.unproven()).containsValue("the watcher compares other rows or columns of it");
                assertThat(all.rows().status()).isEqualTo(Status.DIFFERENT);
            }
        }
    }

    @Test
    void aSecondProofTellsWhatWasWrittenOrAlteredSinceTheFirst() {
        try (Sides sides = Sides.create()) {
            sides.both(TABLE + "CREATE TABLE altered AS TABLE t; CREATE TABLE quiet AS TABLE t");
            Request request = request(sides, "--all");
            try (Watching watching = new Watching(request, state).awaitProven()) {
                Watching.withRun(request, run -> {
                    long mark = Long.parseLong(
                            requireNonNull(sides.side1().value("SELECT pg_current_wal_insert_lsn() - '0/0'")));
                    WatchProof first = WatchProof.take(run, state);
                    sides.side1()
                            .execute(
                                    "ALTER TABLE altered ALTER value TYPE int USING value + 1; SET synchronous_commit = off; UPDATE t SET value = 0");
                    watching.awaitProven();
                    WatchProof second = first.again();
                    Function<String, TablePlan> plan = name -> run.comparisonPlan().plans().stream()
                            .filter(each -> each.name().equals(name))
                            .findAny()
                            .orElseThrow();
                    assertThat(second.isWrittenBeyond(Side.ONE, plan.apply("public.t"), mark))
                            .contains(true);
                    assertThat(second.isWrittenBeyond(Side.ONE, plan.apply("public.quiet"), mark))
                            .contains(false);
                    assertThat(second.isWrittenBeyond(Side.ONE, plan.apply("public.altered"), mark))
                            .isEmpty();
                    assertThat(second.isWrittenBeyond(Side.ONE, plan.apply("public.quiet"), 1))
                            .as("before the stream began")
                            .isEmpty();
                    return true;
                });
            }
        }
    }

    @Test
    void moreKeysThanMemoryHoldsAndMoreDifferencesThanAProofListsAreAllKept() {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (id text PRIMARY KEY, value int)");
            try (Watching watching = new Watching(request(sides, "--all"), state).awaitProven()) {
                String insert = "INSERT INTO t SELECT i || repeat('x', 1900), %s FROM generate_series(1, 4400) i";
                sides.side1().execute(insert.formatted("0"));
                sides.side2().execute(insert.formatted("(i % 4 = 0)::int"));
                Proved proved = watching.prove();
                assertThat(proved.unproven()).isEmpty();
                assertThat(proved.rows().status()).isEqualTo(Status.DIFFERENT);
                assertThat(proved.rows().notes()).anyMatch(note -> note.startsWith("more rows differ"));
                watching.awaitShown(shown ->
                        shown.counts().changed() == 1100 && shown.counts().confirmed() == 1100);
            }
        }
    }

    /** A frozen row's bytes are changed on disk, which no WAL record tells of. */
    @Test
    void aDamagedPageIsFoundByReadingAgain() throws IOException {
        try (Server server = Server.start("shared_buffers=512kB");
                Sides sides = Sides.create(Server.shared(1), server)) {
            sides.both(
                    "CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t VALUES (1, 'sound'); VACUUM FREEZE t");
            assumeTrue(!sides.side2().isTrue("SELECT current_setting('data_checksums')::bool"));
            Path file = server.dataDirectory()
                    .resolve(requireNonNull(sides.side2().value("CHECKPOINT; SELECT pg_relation_filepath('t')")));
            try (Watching watching =
                    new Watching(request(sides, "--all").with(Options.MAX_AGE, "1s"), state).awaitProven()) {
                Instant first = verifiedAt(watching.awaitShown(shown -> shown.status() == Status.MATCH));
                Files.writeString(
                        file,
                        Files.readString(file, ISO_8859_1).replace("sound", "wrong"),
                        ISO_8859_1,
                        StandardOpenOption.WRITE);
                assertThat(watching.awaitShown(shown -> shown.status() != Status.MATCH)
                                .differences())
                        .containsExactly("public.t changed [1] [sound] [wrong]");
                assertThat(verifiedAt(watching.shown())).isAfter(first);
            }
        }
    }

    private static Instant verifiedAt(Comparing.Outcome shown) {
        return requireNonNull(requireNonNull(shown.tables().get(0).coverage()).verifiedAt());
    }
}
