package io.pgcmp;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the cases in {@code src/test/resources/cases}, each in two new databases. A case is a script of steps:
 *
 * <pre>
 * == NAME                      starts a case; what follows runs on both sides
 * -- side 1, side 2, both      where the SQL that follows runs
 * -- database 1 OPTIONS        makes that side's database with these options
 * -- needs 15                  skips the case if side 1 is older
 * -- before 16                 skips the case unless side 2 is older
 * -- subscribe PUBLICATIONS    subscribes side 2 and waits for the copy
 * -- applied                   waits until side 2 has caught up
 * -- as reader                 compares as a role that has only what the case grants
 * -- compare ARGUMENTS         compares by every method; an argument may stand in `backticks`
 * -- finds FINDING; ...        all that was found, in order; * stands for any text
 * -- rows 3 4                  the rows counted on each side
 * -- shows TEXT                part of the differences' values
 * -- notes TEXT                part of a note
 * </pre>
 */
@Tag("versions")
class CasesTest {
    private static final List<String> METHODS =
            List.of("--method digest", "--method blocks --rows 7 --jobs 2", "--method auto");

    @BeforeAll
    static void createRole() {
        for (int side = 1; side <= 2; side++) {
            Server.shared(side).database("postgres").execute("DROP ROLE IF EXISTS reader; CREATE ROLE reader LOGIN");
        }
    }

    @TestFactory
    List<DynamicTest> cases() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/cases"))) {
            for (Path file : files.sorted().toList()) {
                Stream.of(Files.readString(file).split("(?m)^== "))
                        .skip(1)
                        .filter(text -> name(text).matches(System.getProperty("cases", ".*")))
                        .forEach(text -> tests.add(DynamicTest.dynamicTest(name(text), () -> run(text))));
            }
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    private static String name(String text) {
        return text.substring(0, text.indexOf('\n'));
    }

    private static void run(String text) {
        assertThat(text).contains("\n-- finds ");
        assumeTrue(Server.shared(1).majorVersion() >= Integer.parseInt("0" + setting(text, "needs")));
        String before = setting(text, "before");
        assumeTrue(before.isEmpty() || Server.shared(2).majorVersion() < Integer.parseInt(before));
        try (Sides sides = new Sides(database(text, 1), database(text, 2))) {
            Script script = new Script(sides, name(text));
            for (String step : ("both" + text.substring(text.indexOf('\n'))).split("(?m)^-- ", -1)) {
                String[] headAndSql = step.split("\n", 2);
                String[] words = (headAndSql[0] + " ").split(" ", 2);
                script.step(words[0], words[1].strip());
                if (!headAndSql[1].isBlank()) {
                    script.targets.forEach(database -> database.execute(headAndSql[1]));
                }
            }
            script.checks.assertAll();
        }
    }

    private static Database database(String text, int side) {
        return Server.shared(side).createDatabase(setting(text, "database " + side));
    }

    private static String setting(String text, String name) {
        Matcher line = Pattern.compile("(?m)^-- " + name + " (.*)").matcher(text);
        return line.find() ? line.group(1) : "";
    }

    private static final class Script {
        final SoftAssertions checks = new SoftAssertions();
        final Sides sides;
        final String name;
        List<Database> targets = List.of();
        String user = "postgres";
        String label = "";
        String findings = "";
        Outcome outcome;

        Script(Sides sides, String name) {
            this.sides = sides;
            this.name = name;
        }

        void step(String verb, String rest) {
            switch (verb) {
                case "both" -> targets = List.of(sides.side1(), sides.side2());
                case "side" -> targets = List.of(rest.equals("1") ? sides.side1() : sides.side2());
                case "subscribe" -> sides.subscribe(rest);
                case "applied" -> sides.awaitApplied();
                case "as" -> user = rest;
                case "compare" -> compare(rest);
                case "finds" ->
                    checks.assertThat(findings)
                            .as(label)
                            .matches("(?s)" + Pattern.quote(rest).replace("*", "\\E[^;]*\\Q"));
                case "rows" -> checks.assertThat(rows()).as(label).isEqualTo(rest);
                case "shows" ->
                    checks.assertThat(outcome.differences().toString())
                            .as(label)
                            .contains(rest);
                case "notes" ->
                    checks.assertThat(outcome == null ? "" : outcome.notes().toString())
                            .as(label)
                            .contains(rest);
                default -> assertThat(verb).isIn("database", "needs", "before");
            }
        }

        void compare(String arguments) {
            label = name + ": " + arguments;
            List<String> answers = new ArrayList<>();
            for (String method : METHODS) {
                String[] words = Pattern.compile("`([^`]*)`|\\S+")
                        .matcher(arguments + " " + method)
                        .results()
                        .map(word -> word.group(1) == null ? word.group() : word.group(1))
                        .toArray(String[]::new);
                try {
                    outcome = Comparing.compare(Comparing.with(
                            Request.of(sides.side1().dsn(user), sides.side2().dsn(user)), words));
                    findings = findings();
                    // Where both sides fail, either may be first.
                    answers.add(findings.replaceAll("on side \\d", "") + rows() + outcome.differences());
                } catch (PgcmpException e) {
                    outcome = null;
                    findings = "refused " + e.getMessage();
                    answers.add(findings);
                }
            }
            checks.assertThat(answers).as(label).containsOnly(answers.get(0));
        }

        String rows() {
            return outcome == null
                    ? findings
                    : outcome.counts().rows1() + " " + outcome.counts().rows2();
        }

        /** Differences are cut after their key. */
        String findings() {
            String all = Stream.of(
                            outcome.tables().stream()
                                    .filter(table -> table.error() != null)
                                    .map(table -> table.table() + " error "
                                            + table.error().replace(';', ',')),
                            outcome.tables().stream()
                                    .flatMap(table -> table.schema().stream().map(each -> table.table() + " " + each)),
                            outcome.differences().stream()
                                    .map(each -> each.replaceFirst("(?s)\\[(.*?)] [\\[n].*", "$1")))
                    .flatMap(each -> each)
                    .map(each -> each.replaceFirst("^public\\.", ""))
                    .collect(joining("; "));
            return all.isEmpty() ? outcome.status().toString() : all;
        }
    }
}
