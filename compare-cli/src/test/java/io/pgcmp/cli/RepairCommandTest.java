package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepairCommandTest {
    @TempDir
    Path directory;

    private final Sides sides = Sides.create();

    @BeforeEach
    void drift() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        sides.side2().execute("UPDATE t SET v = 'x' WHERE id = 1; UPDATE t SET id = 3 WHERE id = 2");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void theExitCodeTellsWhetherDifferencesRemain() {
        String first = directory.resolve("first").toString();
        String second = directory.resolve("second").toString();
        assertThat(pgcmp("repair", "-t", "t", "--apply", "--journal", first).quiet(1))
                .contains("repaired: 1 updated, 1 inserted, 0 deleted", "only with --delete", "--apply " + first);
        assertThat(pgcmp("repair", "-t", "t", "--apply", "--delete", "--journal", second)
                        .quiet(0))
                .endsWith("\nmatch: no difference\n");
        assertThat(pgcmp("undo", second).quiet(1)).contains("to undo: 0 updated, 1 inserted", "add --apply");
        assertThat(pgcmp("undo", "--apply", second).quiet(0)).contains("undone: 0 updated, 1 inserted");
        assertThat(pgcmp("undo", second).quiet(0)).contains("nothing");
        sides.side2().execute("UPDATE t SET v = 'newer' WHERE id = 1");
        Outcome partly = pgcmp("undo", "--apply", first);
        assertThat(partly.exit()).isEqualTo(1);
        assertThat(partly.err()).contains("left alone: public.t (1)");
    }

    @Test
    void aScriptOnStandardOutputIsAloneThere() {
        Outcome outcome = pgcmp("repair", "-t", "t", "-o", "-");
        assertThat(outcome.exit()).isEqualTo(1);
        assertThat(outcome.out()).startsWith("-- pgcmp repair script").endsWith("-- end of the script\n");
        assertThat(outcome.err()).contains("nothing was changed");
    }

    @Test
    void noOtherOutputMayBeTheJournal() {
        String journal = directory.resolve("journal").toString();
        assertThat(pgcmp("repair", "-t", "t", "--apply", "--journal", journal, "--summary", journal)
                        .failure())
                .contains(journal);
        assertThat(sides.side2().value("SELECT v FROM t WHERE id = 1")).isEqualTo("x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"repair -t t --jobs many", "repair -t t --dsn1 nonsense", "merge postgres://u:p@h/d"})
    void aFailureLeavesNoEarlierOutput(String command) throws IOException {
        Path out = Files.writeString(directory.resolve("out"), "yesterday");
        Path summary = Files.writeString(directory.resolve("summary"), "yesterday");
        List<String> arguments = new ArrayList<>(List.of(command.split(" ", -1)));
        arguments.addAll(List.of("-o", out.toString(), "--summary", summary.toString()));
        pgcmp(arguments.toArray(String[]::new)).failure();
        assertThat(Files.exists(out) ? Files.readString(out) : "").doesNotContain("yesterday");
        assertThat(summary).content().contains("\"error\"");
    }

    @Test
    void noOtherOutputMayBeTheScript() {
        for (String file : List.of(directory.resolve("script").toString(), "-")) {
            assertThat(pgcmp("repair", "-t", "t", "-o", file, "--summary", file).failure())
                    .contains("--summary would overwrite");
        }
    }

    @Test
    void undoNeedsOneJournal() {
        assertThat(pgcmp("undo").failure()).contains("takes one journal");
        assertThat(pgcmp("undo", directory.resolve("none").toString()).failure())
                .contains("no such file");
        assertThat(pgcmp("undo", "pom.xml").failure()).contains("not a pgcmp journal");
    }

    private Outcome pgcmp(String... arguments) {
        return Outcome.of(Outcome.dsns(sides), List.of(arguments));
    }
}
