package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.Display;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Runs {@code pgcmp cutover} on a pair of databases, and the remedies that it prints. */
record Cutover(Sides sides, Path directory, String user) {
    private static final Pattern STEP = Pattern.compile("(?s)(?:^On side 1: |[;,] (?:then )?on side [12]: |; then: )");
    private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\\\\'|[^' ])+");

    /** What a run printed, and its summary. */
    record Verdict(Outcome outcome, JsonNode summary) {
        /** Each as {@code "kind object: detail"}. */
        List<String> findings(String severity) {
            return nodes(severity)
                    .map(each -> each.path("kind").asText() + " "
                            + each.path("object").asText() + ": "
                            + each.path("detail").asText())
                    .toList();
        }

        Stream<JsonNode> nodes(String severity) {
            return StreamSupport.stream(summary.path("findings").spliterator(), false)
                    .filter(each -> each.path("severity").asText().equals(severity));
        }

        String check(String name) {
            return StreamSupport.stream(summary.at("/cutover/checks").spliterator(), false)
                    .filter(each -> each.path("name").asText().equals(name))
                    .findFirst()
                    .orElseThrow()
                    .path("status")
                    .asText();
        }

        /** The exit code, the terminal's last line and the summary must all say so. */
        Verdict is(String verdict) {
            int exit = Map.of("go", 0, "ready", 0, "no-go", 1, "not proven", 3).get(verdict);
            assertThat(outcome.exit()).as(outcome.out() + outcome.err()).isEqualTo(exit);
            assertThat(outcome.out().lines().toList()).last().asString().startsWith(verdict + ": ");
            assertThat(summary.at("/cutover/verdict").asText()).isEqualTo(verdict);
            return this;
        }

        /** There is one finding for each pattern, and no other. */
        Verdict has(String severity, String... patterns) {
            assertThat(findings(severity)).as(outcome.out()).hasSameSizeAs(patterns);
            return includes(severity, patterns);
        }

        Verdict includes(String severity, String... patterns) {
            for (String pattern : patterns) {
                assertThat(findings(severity))
                        .as(pattern)
                        .anyMatch(Pattern.compile(pattern).asPredicate());
            }
            return this;
        }
    }

    Cutover(Sides sides, Path directory) {
        this(sides, directory, "postgres");
    }

    Cutover as(String role) {
        return new Cutover(sides, directory, role);
    }

    Verdict rehearse(String... options) {
        return run(Stream.concat(Stream.of("--rehearse"), Stream.of(options)).toArray(String[]::new));
    }

    /** Roles belong to a server, so other tests' would show. */
    Verdict run(String... options) {
        Path summary = directory.resolve("summary.json");
        List<String> arguments = new ArrayList<>(List.of("cutover", "--subscription=sub", "--ignore=role,membership"));
        arguments.addAll(List.of("--summary=" + summary, "--out=" + directory.resolve("diff")));
        arguments.addAll(List.of(options));
        Outcome outcome = pgcmp(user, arguments);
        return new Verdict(outcome, Unchecked.get(() -> new ObjectMapper().readTree(summary.toFile())));
    }

    /** Runs the remedy of each finding of this severity, as the terminal shows it. */
    void remedy(Verdict verdict, String severity) {
        remedy(verdict, severity, finding -> true);
    }

    void remedy(Verdict verdict, String severity, Predicate<JsonNode> chosen) {
        List<String> remedies = verdict.nodes(severity)
                .filter(chosen)
                .map(each -> each.path("remedy").asText())
                .distinct()
                .toList();
        assertThat(remedies).isNotEmpty();
        for (String remedy : remedies) {
            assertThat(verdict.outcome.out()).contains(Display.printable(remedy));
            Matcher step = STEP.matcher(remedy);
            Database side = sides.side2();
            int start = 0;
            while (step.find()) {
                // What stands before ", then" is advice to a person.
                if (step.start() > start && !step.group().startsWith(",")) {
                    runStep(side, remedy.substring(start, step.start()));
                }
                side = step.group().contains("1") ? sides.side1() : sides.side2();
                start = step.end();
            }
            runStep(side, remedy.substring(start));
        }
    }

    private void runStep(Database side, String step) {
        if (step.startsWith("pg_dump ")) {
            new Shell(directory).with(Outcome.dsns(sides)).run(step).quiet(0);
        } else if (step.startsWith("pgcmp ")) {
            List<String> words = WORD.matcher(step)
                    .results()
                    .skip(1)
                    .map(word -> word.group().replaceAll("'([^']*)'|\\\\(')", "$1$2"))
                    .collect(Collectors.toCollection(ArrayList::new));
            words.add("--journal=" + directory.resolve(UUID.randomUUID() + ".journal"));
            Outcome outcome = pgcmp("postgres", words);
            assertThat(outcome.exit()).as(step + outcome).isZero();
        } else {
            side.execute(step);
        }
    }

    Outcome pgcmp(String role, List<String> arguments) {
        return Outcome.of(
                Map.of(
                        "PGCMP_DSN1",
                        sides.side1().dsn(role),
                        "PGCMP_DSN2",
                        sides.side2().dsn(role)),
                arguments);
    }

    /** Leaves a transaction open that has run the statements. Closing it rolls back. */
    static Connection begin(Database database, String sql) {
        return Unchecked.get(() -> {
            Connection connection = database.connect();
            connection.setAutoCommit(false);
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
            return connection;
        });
    }
}
