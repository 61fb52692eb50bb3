package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualTest {
    @Test
    void theOptionReferenceIsCurrent() throws IOException {
        Path page = Path.of("../docs/options.md");
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(page, Manual.markdown());
        }
        assertThat(page)
                .as("docs/options.md is stale. Run: mvn test -pl compare-cli -am -Dtest=ManualTest -Dregenerate")
                .hasContent(Manual.markdown());
    }

    @Test
    void theManPageNamesEveryOption() {
        String page = Manual.manPage().replace("\\-", "-");
        for (Command command : Command.values()) {
            assertThat(page)
                    .contains(command.options().stream().map(HelpText::synopsis).toList());
        }
    }

    @ParameterizedTest
    @CsvSource({"--dsn, --dsn1 --dsn2", "me, merge", "--method d, digest", "merge --s, --summary", "merge --dsn, ''"})
    void bashCompletes(String typed, String offered, @TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("completion"), Completions.bash());
        Outcome outcome = new Shell(directory).run("""
                bash -c '. ./completion; COMP_WORDS=(pgcmp "$@"); COMP_CWORD=$#
                    _pgcmp pgcmp "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[*]}"' bash\s""" + typed);
        assertThat(outcome.quiet(0)).isEqualTo(offered + "\n");
    }
}
