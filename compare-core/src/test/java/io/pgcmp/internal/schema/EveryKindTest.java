package io.pgcmp.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Programs;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A schema with every kind of object, and a change to each attribute. Roles count, so the servers are the test's own. */
class EveryKindTest {
    private static final String CHANGES = Schemas.script("changes");
    private static final String SCHEMA = CHANGES + Schemas.script("reprinted");

    private static List<String> marked(String script, String prefix) {
        return script.lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"12, 18", "18, 14"})
    void isSilentAcrossVersionsAndNamesEachChangeOnce(int version1, int version2, @TempDir Path directory)
            throws IOException {
        try (Server server1 = Server.start(version1);
                Server server2 = Server.start(version2)) {
            Sides sides = Sides.create(server1, server2);
            sides.both(SCHEMA + "CREATE ROLE auditor LOGIN");
            Request request = Comparing.request(sides);
            assertThat(Schemas.lines(Schemas.compare(request).findings()))
                    .allMatch(line -> line.startsWith("warning extension citext: version"));
            Request unprivileged =
                    Request.of(sides.side1().dsn("auditor"), sides.side2().dsn("auditor"));
            Result asAuditor = Schemas.compare(unprivileged.with(Options.IGNORE, "extension"));
            assertThat(Schemas.lines(asAuditor.findings()))
                    .containsExactly(
                            "undecided user_mapping far FOR app: not compared: this role may not read its options");
            assertThat(asAuditor.status()).isEqualTo(Status.INCONCLUSIVE);

            sides.side2().execute(String.join(";", marked(CHANGES, "-- change: ")));
            List<Finding> findings = Schemas.compare(request.with(
                                    Options.SUMMARY,
                                    directory.resolve("summary").toString())
                            .with(Options.HTML, directory.resolve("page").toString()))
                    .findings();
            assertEachIsFoundOnce(CHANGES, findings);
            assertThat(findings)
                    .allMatch(finding ->
                            finding.remedy() != null && !finding.attributes().isEmpty());
            assertThat(findings
                            + Files.readString(directory.resolve("summary"))
                            + Files.readString(directory.resolve("page")))
                    .contains("(hidden)")
                    .doesNotContain("secret-");
            assertThat(findings)
                    .filteredOn(finding -> finding.object().equals("public.bodied()"))
                    .flatExtracting(finding -> finding.attributes().get(0).diff())
                    .containsExactly("@@ -1,2 +1,2 @@", " -- one", "-SELECT 1", "+SELECT 2");
            assertRemediesWork(findings, sides.side2(), request);
        }
    }

    @Test
    void namesEachChangeToWhatOnlyNewVersionsHave() {
        String script = Schemas.script("changes-since-18");
        try (Server server1 = Server.start(18);
                Server server2 = Server.start(18)) {
            Sides sides = Sides.create(server1, server2);
            sides.both(script);
            sides.side2().execute(String.join(";", marked(script, "-- change: ")));

            assertEachIsFoundOnce(
                    script, Schemas.compare(Comparing.request(sides)).findings());
        }
    }

    private static void assertEachIsFoundOnce(String script, List<Finding> findings) {
        List<String> expected = marked(script, "-- finds: ");
        assertThat(findings.stream()
                        .map(Schemas::line)
                        .map(line -> expected.stream()
                                .filter(line::startsWith)
                                .findFirst()
                                .orElse(line)))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    /** Advice is a sentence. Every other remedy must run, and clear its finding. */
    private static void assertRemediesWork(List<Finding> findings, Database side2, Request request) {
        List<Finding> statements = findings.stream()
                .filter(finding -> !finding.remedy().endsWith("."))
                .toList();
        assertThat(statements).hasSizeGreaterThan(60);
        side2.execute(
                String.join(";\n", statements.stream().map(Finding::remedy).toList()));
        assertThat(Schemas.compare(request).findings().stream().map(finding -> finding.kind() + finding.object()))
                .isNotEmpty()
                .doesNotContainAnyElementsOf(statements.stream()
                        .filter(finding -> finding.kind() != Finding.ObjectKind.EXTENSION)
                        .map(finding -> finding.kind() + finding.object())
                        .toList());
    }

    @Test
    void isSilentAfterADumpAndRestore(@TempDir Path directory) {
        try (Server server = Server.start()) {
            Optional<Path> dump = server.tool("pg_dump");
            assumeTrue(dump.isPresent());
            Sides sides = Sides.create(server, server);
            sides.side1().execute(SCHEMA + "DELETE FROM pg_seclabel"); // Restoring one needs its provider.
            String file = directory.resolve("dump.sql").toString();
            Programs.run(List.of(
                    dump.get().toString(),
                    "--schema-only",
                    "-f",
                    file,
                    sides.side1().dsn()));
            Programs.run(List.of(
                    server.tool("psql").orElseThrow().toString(),
                    "-Xq",
                    "-vON_ERROR_STOP=1",
                    "-f",
                    file,
                    sides.side2().dsn()));

            String check = "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 't_state_check'";
            assertThat(sides.side1().value(check)).isNotEqualTo(sides.side2().value(check));
            assertThat(Schemas.compare(Comparing.request(sides)).findings()).isEmpty();
        }
    }
}
