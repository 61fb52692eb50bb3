package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {
    private static final String SECRET = "hunter2";

    @TempDir
    private Path directory;

    private static Outcome pgcmp(String... arguments) {
        return Outcome.of(Map.of(), List.of(arguments));
    }

    @Test
    void helpNamesEveryOptionWithinEightyColumns() {
        for (Command command : Command.values()) {
            String help = pgcmp(command.toString(), "--help").quiet(0);
            assertThat(help)
                    .contains(command.options().stream().map(HelpText::synopsis).toList());
            assertThat(help.lines()).allMatch(line -> line.length() <= 80);
            assertThat(pgcmp("-h").quiet(0)).contains("\n  " + command + " ");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --tabel orders    | unknown option "--tabel"
            --tabel orders    | Did you mean --table
            --table           | --table needs a value
            --table --all     | --table needs a value
            -j 1 -j 2         | --jobs is given more than once
            -j 0              | invalid value "0" for --jobs: expected a whole number from 1 to 256
            --all=no          | --all takes no value
            -t orders lines   | unexpected argument "lines"
            --filter a='\uFFFD'    | the value for --filter is not valid in the locale's encoding
            """)
    void aMistakeIsNamed(String arguments, String message) {
        String line = "-o " + directory.resolve("diff") + " " + arguments;
        assertThat(pgcmp(line.split(" ")).failure()).contains(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://u:hunter2@localhost/shop",
                "--dsn postgresql://u:hunter2@localhost/shop",
                "--dsn=postgresql://u:hunter2@localhost/shop",
                "--dsn1postgresql://u:hunter2@localhost/shop",
                "-dsn1=postgresql://u:hunter2@localhost/shop",
                "--dsn1 --dsn2=postgresql://u:hunter2@localhost/shop",
                "--dsn1 password=hunter2 --dsn1 password=hunter2",
                "--dsn1 user=u password=hunter2",
                "--dsn1 password=my hunter2",
                "--dsn1 password=my --hunter2",
                "--dsn1 user=u password = hunter2",
                "--dsn1 postgresql://u:my hunter2@localhost/shop",
                "--dsn1 postgresql://u:hunter2 x@localhost/shop",
                "--password hunter2",
                "--password=hunter2",
                "-phunter2",
                "-Whunter2"
            })
    void aMistypedPasswordIsNotShown(String arguments) throws IOException {
        assertNotShown(Command.COMPARE, List.of(arguments.split(" ")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://u:hunter2@localhost/shop",
                "jdbc:postgresql://localhost/shop?password=hunter2",
                "host=localhost password=hunter2",
                "password='hunter2' host=localhost"
            })
    void aMisplacedDsnIsNotShown(String dsn) throws IOException {
        for (Command command : Command.values()) {
            assertNotShown(command, List.of(dsn));
            for (Option<?> option : command.options()) {
                if (!Options.CONNECTION.contains(option)) {
                    assertNotShown(command, List.of(option + "=" + dsn));
                    assertNotShown(command, List.of(option.toString(), dsn));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"password = 'x'", "a=1 and password=b", "url='postgresql://u@h'", "not a = b", "a = not b = c"})
    void aFilterMayMentionPasswords(String filter) {
        assertThat(pgcmp("--all", "--explain", "--filter", filter).failure()).contains("--dsn1 is required");
    }

    private void assertNotShown(Command command, List<String> mistake) throws IOException {
        Path diff = Files.writeString(directory.resolve("diff"), "match\n");
        List<String> arguments = new ArrayList<>(List.of(command.toString()));
        if (command.options().contains(Options.OUT)) {
            arguments.addAll(List.of("-o", diff.toString()));
        }
        arguments.addAll(mistake);
        assertThat(Outcome.of(Map.of(), arguments).failure()).doesNotContain(SECRET);
        try (Stream<Path> files = Files.list(directory)) {
            assertThat(files).allSatisfy(file -> assertThat(file).content().doesNotContain(SECRET));
        }
    }
}
