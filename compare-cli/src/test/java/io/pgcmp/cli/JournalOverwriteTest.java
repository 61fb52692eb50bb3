package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalOverwriteTest {
    @Test
    void noOutputOfAnyCommandTakesAJournalsPlace(@TempDir Path directory) throws IOException {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY)");
            sides.side1().execute("INSERT INTO t VALUES (1)");
            Path journal = directory.resolve("journal");
            Path link = Files.createSymbolicLink(directory.resolve("link"), journal);
            Path diff = directory.resolve("diff");
            Path config = directory.resolve("audit.yaml");
            pgcmp(sides, "repair -t t --apply --journal " + journal).quiet(0);
            pgcmp(sides, "compare -t t --format jsonl -o " + diff).quiet(0);
            byte[] before = Files.readAllBytes(journal);
            String audits = """
                    version: 1
                    servers: {a: {dsn-env: PGCMP_DSN1}, b: {dsn-env: PGCMP_DSN2}}
                    audits:
                      plain: {reference: a, replicas: b, all: true}
                      own: {reference: a, replicas: b, all: true, out: journal}
                    """;
            Files.writeString(config, audits);
            for (String command : List.of(
                    "compare -t t -o " + journal,
                    "compare -t t -o " + link,
                    "compare -t t --no-such-option -o " + journal,
                    "compare -t t -o /dev/null --summary " + journal,
                    "compare -t t -o /dev/null --html " + journal,
                    "compare -t t -o /dev/null --metrics " + journal,
                    "repair -t t -o " + journal,
                    "merge " + diff + " -o " + journal,
                    "audit --config " + config + " own",
                    "audit --config " + config + " own --check",
                    "audit --config " + config + " plain --html " + journal,
                    "audit --config " + config + " plain --metrics " + journal)) {
                Outcome outcome = pgcmp(sides, command);
                assertThat(outcome.exit()).as(command).isEqualTo(2);
                assertThat(outcome.out() + outcome.err())
                        .as(command)
                        .containsAnyOf("would overwrite", "no-such-option");
                assertThat(journal).as(command).hasBinaryContent(before);
            }
        }
    }

    private static Outcome pgcmp(Sides sides, String command) {
        return Outcome.of(Outcome.dsns(sides), List.of(command.split(" ")));
    }
}
