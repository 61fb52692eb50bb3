package io.pgcmp.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Sides;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Differences of an earlier run, looked at again after the table or the options have changed. */
class ChangedSinceTest {
    private final Sides sides = Sides.create();
    private final Path directory;

    ChangedSinceTest(@TempDir Path directory) {
        this.directory = directory;
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    /** An argument that starts with @ names a file in the test's directory. */
    private Outcome run(String arguments) {
        return Outcome.of(
                Outcome.dsns(sides),
                List.of(arguments.split(" ")).stream()
                        .map(each -> each.replace("@", directory + "/"))
                        .toList());
    }

    private Outcome audit(String settings) throws IOException {
        Files.writeString(
                directory.resolve("audit.yaml"),
                "{version: 1, audits: {shop: {dsn1: '%s', dsn2: '%s', all: true, %s}}}"
                        .formatted(sides.side1().dsn(), sides.side2().dsn(), settings));
        return run("audit --config @audit.yaml");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            date PRIMARY KEY         | 2020-01-01 | timestamp
            int PRIMARY KEY          | 1          | numeric(6,2)
            numeric(5,1) PRIMARY KEY | 1          | numeric(6,2)
            numeric(5,1)             | 1          | numeric(6,2)
            """)
    void aKeyThatIsSpeltOtherwiseNowDoesNotPassForRepaired(String type, String key, String newType) {
        sides.both("CREATE TABLE t (k %s, v int); INSERT INTO t VALUES ('%s', 1)".formatted(type, key));
        sides.side2().execute("UPDATE t SET v = 2");
        run("--table t --format jsonl --out @diff").quiet(1);
        sides.both("ALTER TABLE t ALTER k TYPE " + newType);

        for (String command : List.of("compare --out @out", "repair --apply --journal @journal")) {
            Outcome outcome = run(command + " --from @diff");
            assertThat(outcome.exit()).as("%s", outcome).isEqualTo(2);
            assertThat(outcome.err()).contains("was compared otherwise");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            mood PRIMARY KEY   | sad     | mood RENAME VALUE 'sad' TO 'blue'
            mood               | sad     | mood RENAME VALUE 'sad' TO 'blue'
            mood[] PRIMARY KEY | {sad}   | mood RENAME VALUE 'sad' TO 'blue'
            pair PRIMARY KEY   | (1,sad) | mood RENAME VALUE 'sad' TO 'blue'
            pair PRIMARY KEY   | (1,sad) | pair ADD ATTRIBUTE more int
            """)
    void norDoesAKeyWhoseTypeWasAltered(String type, String key, String change) {
        sides.both("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE pair AS (n int, m mood)");
        sides.both("CREATE TABLE t (k %s, v int); INSERT INTO t VALUES ('%s', 1)".formatted(type, key));
        sides.side2().execute("UPDATE t SET v = 2");
        run("--table t --format jsonl --out @diff").quiet(1);
        String night = "--table t --state @state --max-age 1d --out @out";
        run(night).quiet(1);
        sides.both("ALTER TYPE " + change);

        Outcome outcome = run("--from @diff --out @out");
        assertThat(outcome.exit()).as("%s", outcome).isEqualTo(2);
        assertThat(outcome.err()).contains("was compared otherwise");
        run(night).quiet(1);
    }

    @Test
    void aWiderIntegerKeyIsSpeltAlike() {
        sides.both("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1)");
        sides.side2().execute("UPDATE t SET v = 2");
        run("--table t --format jsonl --out @diff").quiet(1);
        sides.both("ALTER TABLE t ALTER k TYPE bigint");
        assertThat(run("--from @diff --out @out").quiet(1)).contains("1 changed");
    }

    /** Side 2 has lost row 1. */
    private void subscribe() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, a text, b text)");
        sides.side1().execute("INSERT INTO t VALUES (1, 'a1', 'b1'); CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
        sides.side2().execute("DELETE FROM t");
    }

    /** The lost row may have moved, so it stays unsettled, with the values that the earlier run saw. */
    private void moveLostRow() {
        sides.side1().execute("UPDATE t SET id = 2; INSERT INTO t VALUES (3)");
        Await.until("the row arrives", () -> !sides.side2().rows("TABLE t").isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --keys-only         | compare                            | {"a":null,"b":null}
            --columns a,b       | compare --exclude-columns a        | {"b":"b1"}
            --columns a,b       | repair --apply --exclude-columns a --journal @journal | {"b":"b1"}
            """)
    void aListedRowThatIsGoneKeepsItsValuesUnderTheirColumns(String then, String now, String row) {
        subscribe();
        run("--table t --format jsonl --out @diff " + then).quiet(1);
        moveLostRow();
        assertThat(run(now + " --from @diff --format jsonl --out @left").err()).isEmpty();
        assertThat(directory.resolve("left")).content().contains("\"unsettled\",", "\"row1\":" + row);
    }

    @Test
    void aKnownRowThatIsGoneOutlastsANewColumn() {
        subscribe();
        String night = "--table t --state @state --max-age 1d --out @out";
        run(night).quiet(1);
        moveLostRow();
        sides.both("ALTER TABLE t ADD c int");
        assertThat(run(night).quiet(1)).contains("id=2");
    }

    @Test
    void aListedRowThatARepairLeavesIsShownAsItIsNow() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE child () INHERITS (t)");
        sides.side1().execute("INSERT INTO t VALUES (1, 'a'), (2, 'a')");
        sides.side2().execute("INSERT INTO child VALUES (1, 'b'), (2, 'b')");
        run("--table t --format jsonl --out @diff").quiet(1);
        sides.side2().execute("UPDATE child SET v = CASE id WHEN 1 THEN 'c' ELSE 'a' END");
        assertThat(run("repair --from @diff --apply --journal @journal --out @left")
                        .quiet(1))
                .contains("v: a on side 1, c on side 2", "different: 1 changed");
    }

    @Test
    void oldRowCountsAreNotPutDownToReplication() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY)");
        sides.side1().execute("INSERT INTO t VALUES (1)");
        String night = "--table t --state @state --max-age 1d --out @out";
        run(night).quiet(1);
        sides.side2().execute("INSERT INTO t VALUES (1)");
        assertThat(run(night).quiet(0)).contains("last compared").doesNotContain("replicated");
    }

    @Test
    void theNoteOnAnUnsettledRowGoesWithTheRow() {
        subscribe();
        String night = "--table t --state @state --max-age 1d --out @out --summary @summary";
        run(night).quiet(1);
        sides.side1().execute("DELETE FROM t");
        sides.awaitApplied();
        assertThat(run(night).quiet(3)).contains("did not settle");
        run(night).quiet(0);
        assertThat(directory.resolve("summary")).content().doesNotContain("did not settle");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            t       | DROP TABLE low; CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)
            t       | ALTER TABLE low RENAME TO old; TRUNCATE old
            direct  | CREATE OR REPLACE VIEW direct AS SELECT id FROM t WHERE id > 1
            stacked | CREATE OR REPLACE VIEW direct AS SELECT id FROM t WHERE id > 1
            stacked | TRUNCATE low
            """)
    void aTableStartsOverWhenWhatItReadsIsReplaced(String table, String change) {
        sides.both("""
                CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); INSERT INTO t VALUES (1);
                CREATE VIEW direct AS TABLE t; CREATE VIEW stacked AS TABLE direct""");
        String night = "--table " + table + " --state @state --max-age 1d --out @out";
        run(night).quiet(0);
        sides.both("CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20)");
        sides.side1().execute("INSERT INTO t VALUES (10)");
        run(night).quiet(0); // A new partition counts as rows do, and is not due yet.
        sides.side2().execute(change);
        assertThat(run(night).quiet(1)).contains("2 missing");
    }

    @Test
    void noOutputReplacesAFileOfTheState() throws IOException {
        sides.both("CREATE TABLE t (id int PRIMARY KEY)");
        sides.side1().execute("INSERT INTO t VALUES (1)");
        String night = "--table t --state @state --max-age 1d --out @out";
        run(night).quiet(1);
        for (File file : requireNonNull(directory.resolve("state").toFile().listFiles())) {
            String before = Files.readString(file.toPath());
            assertThat(run(night + " --summary " + file).failure()).contains("--summary would overwrite");
            assertThat(file).hasContent(before);
        }
        for (String command : List.of("--out @state/state.properties", "repair --out @state/lock")) {
            assertThat(run(command + " --table t --state @state").failure()).contains("would overwrite");
        }
        assertThat(audit("state: state, metrics: state/coverage.json").failure())
                .contains("would overwrite");
        run(night + " --summary @state/summary.json").quiet(1);
    }

    @ParameterizedTest
    @CsvSource({"compare --explain", "repair --out @script --shard 1/2", "repair --out @script --state @state"})
    void anOptionThatWouldBeIgnoredIsRefused(String command) {
        sides.both("CREATE TABLE t (id int PRIMARY KEY)");
        run("--table t --format jsonl --out @diff").quiet(0);
        assertThat(run(command + " --table t --from @diff").failure()).contains("cannot be used with --from");
    }
}
