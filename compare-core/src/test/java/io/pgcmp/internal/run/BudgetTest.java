package io.pgcmp.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.Comparing;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetTest {
    private static final String TABLE = """
            CREATE TABLE t (id int PRIMARY KEY, note text);
            INSERT INTO t SELECT i, repeat('x', 200) FROM generate_series(1, 1000) i; ANALYZE t""";

    private final Sides sides = Sides.create();
    private final Path state;

    BudgetTest(@TempDir Path state) {
        this.state = state;
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    private static Comparing.Outcome untilCovered(Nights nights) {
        return Stream.generate(nights::next)
                .limit(10)
                .filter(night -> coverage(night).isComplete())
                .findFirst()
                .orElseThrow();
    }

    private static Coverage coverage(Comparing.Outcome outcome) {
        return Nights.coverage(outcome, "public.t");
    }

    @Test
    void aTableMatchesOnlyWhileEverySliceIsRecent() {
        sides.both(TABLE);
        Nights nights = new Nights(sides, state, "--all", "--max-time", "9min", "--max-age", "30d");
        Comparing.Outcome first = nights.next();
        Instant firstNight = nights.evening();
        assertThat(first.status()).isEqualTo(Status.INCONCLUSIVE);
        assertThat(coverage(first).verifiedAt()).isNull();
        assertThat(coverage(first).share()).isEqualTo(0.6);
        assertThat(first.notes()).anyMatch(note -> note.matches("60% was compared within .* about 2 runs"));

        Comparing.Outcome covered = nights.next();
        assertThat(covered.status()).isEqualTo(Status.MATCH);
        assertThat(covered.counts()).isEqualTo(Counts.ofRows(1000, 1000));
        assertThat(coverage(covered).verifiedAt()).isBetween(firstNight, firstNight.plusSeconds(600));

        assertThat(coverage(nights.next("--max-time", "3min")).runsNeeded())
                .as("one run that compares nothing does not decide it")
                .isPresent();

        nights.skip(40);
        assertThat(nights.next().status()).as("too old").isEqualTo(Status.INCONCLUSIVE);
        assertThat(nights.next().status()).isEqualTo(Status.MATCH);
        nights.skip(-20);
        assertThat(nights.next().status()).as("clock put back").isEqualTo(Status.INCONCLUSIVE);
        assertThat(nights.next().status()).isEqualTo(Status.MATCH);
        sides.side2().execute("VACUUM FULL t");
        assertThat(nights.next().status()).as("rewritten").isEqualTo(Status.INCONCLUSIVE);
        assertThat(nights.next().status()).isEqualTo(Status.MATCH);
        assertThat(nights.next("--exclude-columns", "note").status()).isEqualTo(Status.INCONCLUSIVE);
    }

    @Test
    void maxAgeAloneComparesOnlyWhatIsTooOld() {
        sides.both(TABLE);
        Nights nights = new Nights(sides, state, "--all", "--max-age", "36h");
        assertThat(nights.next().status()).isEqualTo(Status.MATCH);
        sides.side2().execute("DELETE FROM t WHERE id = 7");
        assertThat(coverage(nights.next()).comparedBytes()).isZero();
        assertThat(nights.next().counts().missing()).isOne();
    }

    @Test
    void aNewCutKeepsEachRangesAge() {
        sides.both(TABLE);
        Nights nights = new Nights(sides, state, "--all", "--max-time", "9min", "--max-age", "30d");
        nights.next();
        sides.both("INSERT INTO t SELECT i, repeat('x', 150) FROM generate_series(1001, 2950) i; ANALYZE t");
        sides.side2().execute("DELETE FROM t WHERE id = 610");
        // The first 600 rows have been compared. Twelve new slices have about 245 each, so two lie wholly among them,
        // however the sample falls.
        assertThat(coverage(nights.next("--max-time", "3min")).share()).isEqualTo(0.1666);
        assertThat(untilCovered(nights).counts().missing()).isOne();
    }

    @Test
    @Tag("versions")
    void aCutAtThePartitionsBoundsHasEveryRowOnce() {
        sides.both("""
                CREATE TABLE t (note text, day timestamptz) PARTITION BY RANGE (day);
                CREATE TABLE rest PARTITION OF t DEFAULT;
                CREATE TABLE p0 PARTITION OF t FOR VALUES FROM (MINVALUE) TO ('2024-01-02');
                DO $$ BEGIN FOR i IN 2..9 LOOP
                  EXECUTE format('CREATE TABLE p%s PARTITION OF t FOR VALUES FROM (%L) TO (%L)', i, '2024-01-' || i, '2024-01-' || i + 1);
                END LOOP; END $$;
                INSERT INTO t SELECT repeat('x', 200) || i, date '2024-01-01' + i % 9 FROM generate_series(1, 900) i""");
        sides.side2()
                .execute(
                        "INSERT INTO t VALUES ('a', NULL), ('b', '2024-01-05'), ('c', '2000-01-01'), ('d', '2040-01-01')");
        Request request = Comparing.request(
                sides, "--table", "t", "--state", state.toString(), "--max-time", "1h", "--max-snapshot", "1ms");
        assertThat(Comparing.compare(request).counts()).isEqualTo(new Counts(900, 904, 0, 0, 4, 0));
        assertThat(state.resolve("coverage.json"))
                .content()
                .contains("[\"2024-01-05 00:00:00+00\"],\"partition_key\":\"day\"");
    }

    @Test
    void aRowThatTheIndexHasOnlyAsASecondCopyElsewhereAllowsNoMatch() {
        sides.side1().execute(TABLE);
        String ready = "UPDATE pg_index SET indisready = %s WHERE indrelid = 't'::regclass";
        String insert = "INSERT INTO t SELECT i, repeat('x', 200) FROM generate_series(%d, %d) i";
        sides.side2().execute("CREATE TABLE t (id int PRIMARY KEY, note text); " + insert.formatted(1, 99));
        sides.side2().execute(ready.formatted(false));
        sides.side2().execute(insert.formatted(100, 100));
        sides.side2().execute(ready.formatted(true));
        sides.side2().execute(insert.formatted(101, 1000) + "; " + insert.formatted(100, 100));
        Comparing.Outcome night = new Nights(sides, state, "--table", "t", "--max-age", "30d").next();
        assertThat(night.errors()).anyMatch(error -> error.contains("REINDEX"));
    }

    @Test
    @Tag("versions")
    void aRowThatTheIndexLacksOnPagesAddedSincePlanningAllowsNoMatch() {
        sides.both(TABLE);
        Request request = Comparing.request(
                sides, "--table", "t", "--state", state.toString(), "--max-age", "30d", "--max-snapshot", "1ms");
        try (TempFile tempFile = new TempFile()) {
            Comparing.Outcome night = ComparisonRun.open(request, Listener.NONE, tempFile, run -> {
                sides.both("INSERT INTO t SELECT i, repeat('x', 200) FROM generate_series(1001, 1100) i");
                String ready = "UPDATE pg_index SET indisready = %s WHERE indrelid = 't'::regclass";
                sides.side2().execute(ready.formatted(false));
                sides.side2().execute("INSERT INTO t VALUES (0, repeat('x', 200))");
                sides.side2().execute(ready.formatted(true));
                return Comparing.outcome(BudgetedComparison.run(run, InstantSource.system(), result -> {}));
            });
            assertThat(night.errors()).anyMatch(error -> error.contains("REINDEX"));
        }
    }

    /** The last range has the row's page, and the first its key. */
    @Test
    void aRowThatTheIndexHidAllowsNoMatchOnLaterNights() {
        sides.both(TABLE);
        Nights nights = new Nights(sides, state, "--table", "t", "--max-age", "30d");
        assertThat(nights.next().status()).isEqualTo(Status.MATCH);
        String ready = "UPDATE pg_index SET indisready = %s WHERE indrelid = 't'::regclass";
        sides.side2().execute(ready.formatted(false));
        sides.side2().execute("INSERT INTO t VALUES (0, repeat('x', 200))");
        sides.side2().execute(ready.formatted(true));
        assertThat(nights.next("--max-time", "1h").errors()).anyMatch(error -> error.contains("REINDEX"));
        assertThat(nights.next("--max-time", "3min").status()).isEqualTo(Status.INCONCLUSIVE);
        sides.side2().execute("REINDEX TABLE CONCURRENTLY t");
        assertThat(nights.next().counts().extra()).isOne();
    }

    /** Side 2 has a row that is in no index: far from the keys around it, as a second copy among them, or in a partition. */
    @ParameterizedTest
    @Tag("versions")
    @CsvSource({"9999, false, digest", "499, false, blocks", "9999, true, blocks"})
    void aRowThatTheIndexLacksAllowsNoMatch(int key, boolean partitioned, String method) {
        sides.both(partitioned ? """
                CREATE TABLE t (id int PRIMARY KEY, note text) PARTITION BY RANGE (id);
                DO $$ BEGIN FOR i IN 0..9 LOOP
                  EXECUTE format('CREATE TABLE p%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', i, 1000 * i, 1000 * i + 1000);
                END LOOP; END $$;
                INSERT INTO t SELECT i, repeat('x', 200) FROM generate_series(10, 9990, 10) i""" : TABLE);
        sides.both("DELETE FROM t WHERE id = 500");
        sides.both("VACUUM t");
        String[] options = {"--table", "t", "--max-time", "9min", "--max-age", "30d", "--method", method};
        Nights nights = new Nights(sides, state, options);
        assertThat(untilCovered(nights).status()).isEqualTo(Status.MATCH);

        String ready = "UPDATE pg_index SET indisready = %s WHERE indrelid IN ('t'::regclass, to_regclass('p9'))";
        sides.side2().execute(ready.formatted(false));
        sides.side2().execute("INSERT INTO t VALUES (" + key + ", repeat('x', 200))");
        sides.side2().execute(ready.formatted(true));
        nights.skip(40);
        List<Comparing.Outcome> round = Stream.generate(nights::next).limit(3).toList();
        assertThat(round).noneMatch(night -> night.status() == Status.MATCH);
        assertThat(round).flatMap(Comparing.Outcome::errors).anyMatch(error -> error.contains("REINDEX"));
        assertThat(state.resolve("coverage.json"))
                .content()
                .contains("\"partition_key\":\"" + (partitioned ? "id" : "") + "\"");
    }

    /** Each range has more pages than one step reads, and side 2 has other names, rows of its own, and its rows elsewhere. */
    @Test
    @Tag("versions")
    void rangesThatAreReadInStepsHaveEveryRowOnce() throws IOException {
        String table = """
                CREATE TABLE %s (%s int, b int, note text, PRIMARY KEY (%2$s, b)) WITH (fillfactor = 10);
                INSERT INTO %1$s SELECT i / 10, i %% 10, repeat('x', 500) FROM generate_series(1, 3200) i;
                WITH moved AS (DELETE FROM %1$s WHERE b = 3 AND %2$s %% %d = 0 RETURNING *) INSERT INTO %1$s TABLE moved;
                ANALYZE %1$s""";
        sides.side1().execute(table.formatted("t", "a", 5));
        sides.side2().execute(table.formatted("u", "c", 7));
        Request request = Comparing.request(
                sides,
                "--table",
                "t",
                "--map",
                "public.t=public.u",
                "--map",
                "public.t.a=c",
                "--ignore-extra",
                "--state",
                state.toString(),
                "--max-time",
                "1h",
                "--max-snapshot",
                "300ms");
        assertThat(Comparing.compare(request).counts()).isEqualTo(Counts.ofRows(3200, 3200));
        // A page holds one row, and a step reads 1,024. The bound is the median of a random sample: 1,600, give or take
        // 90.
        assertThat(new ObjectMapper()
                        .readTree(state.resolve("coverage.json").toFile())
                        .findValues("first_page2"))
                .extracting(JsonNode::asInt)
                .satisfiesExactly(
                        page -> assertThat(page).isZero(),
                        page -> assertThat(page).isBetween(1024, 3200 - 1024));

        sides.side2()
                .execute(
                        "UPDATE u SET note = '' WHERE (c, b) IN ((7, 3), (200, 1)); INSERT INTO u VALUES (500, 1, '')");
        assertThat(Comparing.compare(request).counts()).isEqualTo(new Counts(3200, 3201, 2, 0, 0, 0));
    }

    @Test
    void driftThatCannotBeCheckedStaysKnown() {
        sides.both("CREATE TABLE t (id int, note text)");
        sides.side1().execute("INSERT INTO t VALUES (1, 'a')");
        Nights nights = new Nights(sides, state, "--all", "--max-time", "1h", "--max-age", "30d");
        List<String> found = nights.next().differences();
        assertThat(nights.next("--max-time", "3min").differences()).hasSize(1).isEqualTo(found);
        sides.both("ALTER TABLE t ADD more int");
        assertThat(nights.next("--max-time", "3min").tables().get(0).findings())
                .extracting(Finding::severity)
                .containsExactly(Finding.Severity.UNDECIDED);
        Comparing.Outcome again = nights.next();
        assertThat(again.differences()).hasSize(1);
        assertThat(again.tables().get(0).findings()).isEmpty();
    }

    @Test
    @Tag("versions")
    void aLostRowThatMovesIntoAComparedSliceIsFound() {
        sides.side1().execute(TABLE + "; CREATE PUBLICATION pub FOR TABLE t");
        sides.side2().execute("CREATE TABLE t (id int PRIMARY KEY, note text)");
        sides.subscribe("pub");
        sides.side2().execute("DELETE FROM t WHERE id = 999");
        Nights nights = new Nights(sides, state, "--subscription", "sub", "--max-time", "8min", "--max-age", "30d");
        assertThat(coverage(nights.next()).share()).isBetween(0.2, 0.6);
        sides.side1().execute("UPDATE t SET id = 0 WHERE id = 999");
        sides.awaitApplied();
        assertThat(untilCovered(nights).differences())
                .singleElement()
                .asString()
                .startsWith("public.t missing [0]");

        sides.side1().execute("UPDATE t SET id = 2000 WHERE id = 0");
        sides.awaitApplied();
        assertThat(nights.next().status()).as("known, and moved again").isNotEqualTo(Status.MATCH);
        assertThat(new Nights(sides, state, "--subscription", "sub", "--max-age", "30d")
                        .skip(20)
                        .next()
                        .differences())
                .singleElement()
                .asString()
                .startsWith("public.t missing [2000]");
    }

    @Test
    void aLostRowThatKeepsMovingAllowsNoMatchBeyondMaxAge() {
        sides.side1().execute(TABLE + "; CREATE PUBLICATION pub FOR TABLE t");
        sides.side2().execute("CREATE TABLE t (id int PRIMARY KEY, note text)");
        sides.subscribe("pub");
        Nights nights = new Nights(sides, state, "--subscription", "sub", "--max-time", "8min", "--max-age", "30d");
        nights.next();
        Instant firstNight = nights.evening();
        sides.side2().execute("DELETE FROM t WHERE id = 300");
        assertThat(untilCovered(nights).status()).isEqualTo(Status.MATCH);
        sides.side1().execute("UPDATE t SET id = 0 WHERE id = 300");
        sides.awaitApplied();
        Comparing.Outcome later = nights.next();
        assertThat(later.differences())
                .as("the row is in a slice that has had its turn")
                .isEmpty();
        assertThat(coverage(later).verifiedAt()).isBetween(firstNight, firstNight.plusSeconds(600));
    }

    @Test
    void whatStillRunsIsCancelledWhenTheTimeEnds() {
        sides.both(TABLE);
        Request request = Comparing.request(sides, "--all", "--filter", Running.GATED, "--state", state.toString());
        try (Holding gate = Running.gate(sides.side1())) {
            Comparing.Outcome stopped = Comparing.compare(Comparing.with(request, "--max-time", "700ms"));
            assertThat(stopped.status()).isEqualTo(Status.INCONCLUSIVE);
            assertThat(stopped.notes()).anyMatch(note -> note.endsWith("no slice was finished within --max-time"));
            sides.side1().awaitTrue("SELECT count(*) = 0" + Running.AT_GATE);
            assertThat(gate).isNotNull();
        }
        assertThat(Comparing.compare(Comparing.with(request, "--max-time", "1h"))
                        .status())
                .isEqualTo(Status.MATCH);
    }

    @Test
    void stateThatDoesNotBelongIsRefusedAndKept() throws IOException {
        sides.both(TABLE);
        assertThatThrownBy(() -> Comparing.compare(sides, "--all", "--max-age", "1d"))
                .hasMessage("--max-age needs --state");
        Nights nights = new Nights(sides, state, "--all", "--max-age", "30d");
        nights.next();
        assertThatThrownBy(() -> nights.next("--shard", "1/2")).hasMessageEndingWith("is from another shard");
        assertThatThrownBy(() -> nights.next(
                        "--dsn2", sides.side2().dsn().replace(sides.side2().name(), "postgres")))
                .hasMessageEndingWith("is from other servers");
        Path file = state.resolve("coverage.json");
        String saved = Files.readString(file);
        for (String damaged :
                List.of("", "null", saved.substring(0, 200), saved.replace("\"done_at\":1", "\"done_at\":2"))) {
            Files.writeString(file, damaged);
            assertThatThrownBy(nights::next).hasMessageEndingWith("is damaged");
            assertThat(file).hasContent(damaged);
        }
        Files.writeString(file, saved.replace("\"version\":1", "\"version\":2"));
        assertThatThrownBy(nights::next).hasMessageContaining("has format version 2");
    }
}
