package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What JSON costs a run in start-up time and in memory. */
class JsonCostTest {
    private final Sides sides = Sides.create();

    @TempDir
    Path directory;

    @AfterEach
    void dropDatabases() {
        sides.close();
    }

    @Test
    void aTextDiffDoesNotLoadDatabind() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY)");
        sides.side1().execute("INSERT INTO t VALUES (1)");

        different(
                "-Xlog:class+load:file=classes",
                List.of("--dsn1", sides.side1().dsn(), "--dsn2", sides.side2().dsn(), "-tt", "--metrics=m.prom"));

        assertThat(directory.resolve("classes"))
                .content()
                .contains(".TextDiff ")
                .doesNotContain("jackson.databind");
    }

    /** The heap holds the value twice, and not as a string, in which a euro sign doubles its size. */
    @Test
    void anAuditMakesNoStringOfARowWithoutAKey() throws IOException {
        int length = 20 << 20;
        sides.both("CREATE TABLE t (v text)");
        sides.side1().execute("INSERT INTO t VALUES ('€\"😀' || repeat('x', " + length + "))");
        Files.writeString(directory.resolve("audit.yaml"), """
                version: 1
                audits:
                  one: {dsn1: '%s', dsn2: '%s', all: true}
                """.formatted(
                        sides.side1().dsn(), sides.side2().dsn()));
        List<String> audit = List.of("audit", "--config=audit.yaml");
        different("-Xmn4m -Xmx64m", audit);

        assertThat(different("-Xmn4m -Xmx64m", audit)).contains("; 1 persisting;");

        // The JSON parser holds the value that it reads in two bytes for each character.
        sides.side1().execute("UPDATE t SET v = 'short'");
        assertThat(different("-Xmn4m -Xmx100m", audit)).contains("; 1 new, 1 gone;");
        try (Stream<Path> runs = Files.list(directory.resolve("pgcmp-history/one/dsn2"))) {
            String changes =
                    Files.readString(runs.max(Path::compareTo).orElseThrow().resolve("changes.jsonl"));
            assertThat(changes.replaceAll("x{" + length + "}", "…"))
                    .contains("\"row\":\"(\\\"€\\\"\\\"\\uD83D\\uDE00…\\\")\",\"id\"");
        }
    }

    private String different(String javaOptions, List<String> arguments) {
        Launched run =
                Launched.process(directory, "export JAVA_TOOL_OPTIONS='" + javaOptions + "'; exec >&2", arguments);
        int exit = run.exit();
        assertThat(exit).as(run.said()).isEqualTo(1);
        return run.said();
    }
}
