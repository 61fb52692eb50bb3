package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Isolated, since the log is that of the whole process. */
@Isolated
class VerbosityTest {
    private static final String SECRET = "s3cr3t";

    private final Sides sides = Sides.create();

    @TempDir
    Path folder;

    @BeforeEach
    void drift() {
        sides.both("CREATE TABLE \"t\u001b[2J\" (id int PRIMARY KEY, v text)");
        sides.side1().execute("INSERT INTO \"t\u001b[2J\" VALUES (1, 'one')");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void quietLeavesTheVerdictToTheExitCodeAndTheFiles() throws IOException {
        Path config = Files.writeString(folder.resolve("audits.yaml"), "no: such key");
        assertThat(run("--all -q --format jsonl -o @diff").quiet(1)).isEmpty();
        assertThat(run("merge --quiet -o - @diff").quiet(1)).contains("1 (one) NULL");
        assertThat(run("--all --quiet --explain").quiet(0)).contains("SELECT");
        assertThat(run("repair --all --quiet --apply --journal @journal").quiet(0))
                .isEmpty();
        assertThat(run("undo --quiet --apply @journal").quiet(0)).isEmpty();
        assertThat(run("audit --quiet -c " + config).failure()).contains("audits.yaml");
        assertThat(run("-t absent --quiet -o @diff").failure()).contains("absent");
    }

    @Test
    void verboseLogsStatementsAsPlainTextAndLeavesStandardOutputAlone() {
        Outcome outcome = run("--all --verbose -o @diff");
        assertThat(outcome.exit()).isEqualTo(1);
        assertThat(outcome.out()).endsWith("different: 1 missing\n").doesNotContain("debug");
        assertThat(outcome.err())
                .containsPattern("side 2, pid \\d+, \\d+ ms: .*SELECT")
                .contains("t\\x1B[2J")
                .doesNotContain("\u001b", SECRET);
        assertThat(outcome.err().lines()).allMatch(line -> line.startsWith("pgcmp: debug: "));
        assertThat(run("--all -o @diff").err()).isEmpty();
    }

    @Test
    void verboseShowsWhereAFailureArose() {
        Outcome outcome = run("--all -v -o @diff --dsn2 " + sides.side2().dsn("nobody") + "?password=" + SECRET);
        assertThat(outcome.exit()).isEqualTo(2);
        assertThat(outcome.err())
                .contains(
                        "caused by org.postgresql.util.PSQLException",
                        "    at io.pgcmp.",
                        "pgcmp: error: could not connect")
                .doesNotContain(SECRET);
    }

    @Test
    void aStackTraceQuotesNoMalformedDsn() throws IOException {
        Files.writeString(folder.resolve("audits.yaml"), "servers:\n  a: {dsn: \"password=" + SECRET + "\" oops: [\n");
        for (String arguments :
                List.of("audit -v -c @audits.yaml", "--all -v -o @diff --dsn2 postgresql://u:" + SECRET + "%zz@/db")) {
            assertThat(run(arguments).err()).contains("    at io.pgcmp.").doesNotContain(SECRET);
        }
    }

    /** {@code @} starts the name of a file in the temporary folder. */
    private Outcome run(String arguments) {
        Map<String, String> environment = Map.of(
                "PGCMP_DSN1", sides.side1().dsn("postgres") + "?password=" + SECRET,
                "PGCMP_DSN2", sides.side2().dsn("postgres") + "?password=" + SECRET);
        return Outcome.of(
                environment, List.of(arguments.replace(" @", " " + folder + "/").split(" ")));
    }
}
