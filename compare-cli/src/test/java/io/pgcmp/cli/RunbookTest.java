package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Programs;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An upgrade from the oldest supported version to the newest, under pgbench, by the commands of docs/cutover.md. */
class RunbookTest {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```sh\n(.*?)^```");

    @TempDir
    Path directory;

    @Test
    void noGoWhileTheApplicationWritesAndGoOnceItHasStopped() throws IOException, InterruptedException {
        Optional<Path> pgbench = Server.shared(1).tool("pgbench").or(() -> Programs.find("pgbench"));
        assumeTrue(pgbench.isPresent() && Programs.find("psql").isPresent(), "pgbench and psql are not installed");
        try (Server old = Server.start(12);
                Server upgraded = Server.start(18, "wal_level=replica", "wal_receiver_status_interval=1s")) {
            Sides sides =
                    new Sides(old.createDatabase(), upgraded.createDatabase("TEMPLATE template0 ENCODING LATIN1"));
            subscribe(sides, pgbench.get());
            Cutover cutover = new Cutover(sides, directory);
            Cutover.Verdict first = cutover.rehearse()
                    .is("no-go")
                    .has("blocker", "pgbench_history: .* no replica identity")
                    .includes("warning", "wal_level: .* no way back", "encoding.*UTF8.*LATIN1");
            cutover.remedy(first, "blocker");
            cutover.remedy(
                    first, "warning", finding -> finding.path("object").asText().equals("wal_level"));
            upgraded.restart();
            sides.awaitApplied();

            Process load = new ProcessBuilder(
                            pgbench.get().toString(),
                            "-n",
                            "-c2",
                            "-R100",
                            "-T600",
                            sides.side1().dsn("app"))
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try {
                sides.side2().awaitTrue("SELECT count(*) > 0 FROM pgbench_history");
                for (String role : List.of("postgres", "auditor")) {
                    assertThat(cutover.as(role).run().is("no-go").outcome().out())
                            .contains("written to", "role app, application pgbench");
                }
                followRunbook(sides, load);
            } finally {
                load.destroyForcibly().waitFor();
            }
            new Shell(directory)
                    .run("psql " + sides.side2().dsn("app") + " -c 'INSERT INTO pgbench_history (delta) VALUES (1)'")
                    .quiet(0);
            sides.side1().awaitTrue("SELECT max(id) > 1000000 FROM pgbench_history");
        }
    }

    private static void subscribe(Sides sides, Path pgbench) {
        for (Database side : List.of(sides.side1(), sides.side2())) {
            Programs.run(List.of(pgbench.toString(), "-i", "-Idtp", side.dsn()));
        }
        sides.both("""
                ALTER TABLE pgbench_history ADD id bigserial; CREATE ROLE app LOGIN; CREATE ROLE auditor LOGIN;
                GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA public TO app; GRANT USAGE ON pgbench_history_id_seq TO app;
                GRANT SELECT ON ALL TABLES IN SCHEMA public TO auditor; GRANT SELECT ON pgbench_history_id_seq TO auditor""");
        sides.both("""
                INSERT INTO pgbench_branches VALUES (1, 0); INSERT INTO pgbench_tellers SELECT generate_series(1, 10), 1, 0;
                INSERT INTO pgbench_accounts SELECT generate_series(1, 5000), 1, 0""");
        sides.side1().execute("CREATE PUBLICATION pub FOR ALL TABLES");
        sides.subscribeWith("copy_data = false", "pub");
    }

    /** Every command must succeed. {@code cutover} runs as a role that has only SELECT, and the rest as the administrator. */
    private void followRunbook(Sides sides, Process load) throws IOException {
        sides.side2().execute("ALTER SUBSCRIPTION sub RENAME TO shop_sub");
        sides.awaitApplied();
        String prelude = """
                set -e
                pgcmp() (
                    [ "$1" != cutover ] || export PGCMP_DSN1="$AUDITOR1" PGCMP_DSN2="$AUDITOR2"
                    exec "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC %s "$@"
                )
                """.formatted(Main.class.getName());
        Shell shell = new Shell(directory)
                .with(Outcome.dsns(sides))
                .with(Map.of(
                        "AUDITOR1",
                        sides.side1().dsn("auditor"),
                        "AUDITOR2",
                        sides.side2().dsn("auditor"),
                        "CLASSPATH",
                        System.getProperty("java.class.path")));
        List<String> verdicts = new ArrayList<>();
        for (MatchResult block : BLOCK.matcher(Files.readString(Path.of("../docs/cutover.md")))
                .results()
                .toList()) {
            Outcome outcome = shell.run(prelude + block.group(1));
            assertThat(outcome.exit()).as(block.group(1) + outcome).isZero();
            assertThat(outcome.err()).doesNotContain("ERROR");
            if (block.group(1).startsWith("pgcmp cutover")) {
                String verdict = outcome.out().strip().replaceFirst("(?s).*\n([^:\n]*):[^\n]*$", "$1");
                verdicts.add(verdict + (load.isAlive() ? " under load" : ""));
            }
        }
        assertThat(verdicts).containsExactly("ready under load", "go");
        assertThat(directory.resolve("sign-off.json"))
                .content()
                .contains("\"verdict\":\"go\"", "\"version\":\"12.", "\"version\":\"18.");
        assertThat(directory.resolve("sign-off.html")).content().contains("\"verdict\":\"go\"");
    }
}
