package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each run has a heap in which one more copy of a huge value, or all the rows under a key, would not fit. */
class MemoryTest {
    private static final int VALUE_MEGABYTES = 20;

    /** Java takes two bytes for each character of a string that has a euro sign. */
    private static final String HUGE = "'€' || repeat('x', " + (VALUE_MEGABYTES << 20) + ")";

    private final Sides sides = Sides.create();

    @TempDir
    Path directory;

    @AfterEach
    void dropDatabases() {
        sides.close();
    }

    @ParameterizedTest
    @CsvSource({
        "PRIMARY KEY, digest, 1 changed",
        "PRIMARY KEY, blocks, 1 changed",
        "NOT NULL, auto, '1 missing, 1 extra'"
    })
    void aHugeValueIsInMemoryOnceForEachSide(String constraint, String method, String found) throws IOException {
        sides.both("CREATE TABLE t (id int " + constraint + ", v text)");
        sides.side1().execute("INSERT INTO t VALUES (1, " + HUGE + " || 'one')");
        sides.side2().execute("INSERT INTO t VALUES (1, " + HUGE + " || 'two')");

        assertThat(compare(copies(2), "--method=" + method, "--html=page.html")).contains("different: " + found);

        assertThat(Files.readString(directory.resolve("diff")).replaceAll("x{" + (VALUE_MEGABYTES << 20) + "}", "…"))
                .contains("€…one)", "€…two)");
    }

    @Test
    void aHugeValueIsSettledWrittenAsJsonAndMerged() throws IOException {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, v text)");
        sides.side1().execute("INSERT INTO t VALUES (1, " + HUGE + " || 'one'); CREATE PUBLICATION pub FOR TABLE t");
        sides.side2().execute("INSERT INTO t VALUES (1, " + HUGE + " || 'two')");
        sides.subscribeWith("copy_data = false", "pub");

        assertThat(compare(copies(2), "--format=jsonl")).containsPattern("xone.? on side 1, .*xtwo.? on side 2");

        // The JSON parser takes two bytes for each character of one value, but not while the rows are in memory.
        different(copies(2), List.of("merge", "diff", "--out=merged"));
        assertThat(Files.readString(directory.resolve("merged")))
                .matches("1 \\(€x{%1$d}one\\) \\(€x{%1$d}two\\)\n".formatted(VALUE_MEGABYTES << 20));
    }

    @Test
    void aHugeRowWithoutAKeyIsSettled() {
        sides.both("CREATE TABLE t (id int, v text); ALTER TABLE t REPLICA IDENTITY FULL");
        sides.side1().execute("INSERT INTO t VALUES (1, " + HUGE + " || 'one'); CREATE PUBLICATION pub FOR TABLE t");
        sides.side2().execute("INSERT INTO t VALUES (1, " + HUGE + " || 'two')");
        sides.subscribeWith("copy_data = false", "pub");

        assertThat(compare(copies(4))).contains("different: 1 missing, 1 extra\n");
    }

    @Test
    void rowsUnderOneKeyAreNotAllHeld() {
        sides.both("CREATE TABLE t (k int, n int, v text)");
        String rows = "INSERT INTO t SELECT 1, n, repeat('x', 1000) FROM generate_series(%d, %d) n";
        sides.side1().execute(rows.formatted(1, 24_000) + "; CREATE PUBLICATION pub FOR TABLE t");
        sides.side2().execute(rows.formatted(20_001, 43_000));
        sides.subscribeWith("copy_data = false", "pub");

        assertThat(compare(56, "--key=k", "--filter=n > 0", "--keys-only"))
                .contains("different: 19,000 changed, 1,000 missing\n");
    }

    /** The megabytes of a heap that holds the value so many times, and not once more. */
    private static int copies(int count) {
        return count * VALUE_MEGABYTES + 19;
    }

    private String compare(int heapMegabytes, String... options) {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(
                List.of("--dsn1", sides.side1().dsn(), "--dsn2", sides.side2().dsn(), "-tt", "--out=diff"));
        return different(heapMegabytes, arguments);
    }

    private String different(int heapMegabytes, List<String> arguments) {
        String setUp = "export JAVA_TOOL_OPTIONS='-Xmn4m -Xmx" + heapMegabytes + "m'; exec >&2";
        Launched run = Launched.process(directory, setUp, arguments);
        int exit = run.exit();
        assertThat(exit).as(run.said()).isEqualTo(1);
        return run.said();
    }
}
