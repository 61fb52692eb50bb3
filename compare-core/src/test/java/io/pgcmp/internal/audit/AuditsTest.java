package io.pgcmp.internal.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.pgcmp.Background;
import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.history.RetentionPolicy;
import io.pgcmp.internal.audit.history.RunHistory;
import io.pgcmp.internal.report.Programs;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Sides;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditsTest {
    @TempDir
    Path directory;

    private final Sides sides = Sides.create();
    private Request request = Request.EMPTY;

    @BeforeEach
    void fill() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t VALUES (1, 'same'), (2, 'same')");
        sides.side2().execute("UPDATE t SET note = 'private' WHERE id = 2");
        request = request.with(Audits.CONFIG, directory + "/audit.yaml")
                .with(Options.METRICS, directory + "/pgcmp.prom")
                .with(Options.HTML, directory + "/all.html");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void aReplicaMayHaveOtherNamesAndRowsOfItsOwn() throws IOException {
        sides.side2()
                .execute(
                        "INSERT INTO t VALUES (3, 'own'); ALTER TABLE t RENAME note TO text; ALTER TABLE t RENAME TO u");
        configure("one: {replicas: b, map: [public.t=u, public.t.note=text], overrides: {t: {ignore-extra: true}}}");
        assertThat(audit().get(0).status()).isEqualTo(Status.DIFFERENT);
        sides.side2().execute("UPDATE u SET text = 'same'");
        assertThat(audit().get(0).status()).isEqualTo(Status.MATCH);
    }

    @Test
    void definitionsHaveHistoryMetricsAndAPlaceOnThePage() throws IOException, SQLException {
        sides.side1().execute("CREATE INDEX lost ON t (note); COMMENT ON TABLE t IS 'x'");
        String audit =
                "one: {replicas: b, all: false, definitions: true, html: p.html, lock-timeout: 200ms, ignore: [%s]}";
        configure(audit.formatted("role"));
        assertThat(audit().get(0).schema()).isEqualTo(2);
        assertThat(metrics())
                .contains("pgcmp_findings{audit=\"one\",replica=\"b\",kind=\"index\",severity=\"blocker\"} 1");
        assertThat(Files.readString(directory.resolve("p.html"))).contains("CREATE INDEX lost ON public.t");

        try (Connection other = sides.side1().connect()) {
            other.createStatement().execute("BEGIN; LOCK t");
            Outcome locked = audit().get(0);
            assertThat(locked.status()).isEqualTo(Status.ERROR);
            assertThat(locked.change()).isEqualTo(new Outcome.Change(0, 0, 0, 2, 0));
        }
        sides.side2().execute("CREATE INDEX lost ON t (note); ALTER TABLE t ALTER note SET DEFAULT ''");
        assertThat(audit().get(0).change()).isEqualTo(new Outcome.Change(1, 1, 1, 0, 0));
        configure(audit.formatted("role, comment"));
        assertThat(audit().get(0).change()).isEqualTo(new Outcome.Change(0, 1, 0, 0, 1));
    }

    @Test
    void keysOnlyKeepsValuesOutOfEveryFile() throws IOException {
        sides.both("CREATE TABLE keyless (note text)");
        sides.side1().execute("INSERT INTO keyless VALUES ('private')");
        configure("one: {replicas: b, keys-only: true, out: '{replica}.out', summary: s.json, html: p.html}");

        audit();

        assertThat(audit().get(0).change()).isEqualTo(new Outcome.Change(0, 2, 0, 0, 0));
        assertThat(Files.readString(directory.resolve("b.out"))).contains("2 (...) (...)");
        try (Stream<Path> all = Files.walk(directory)) {
            assertThat(all.filter(Files::isRegularFile))
                    .hasSizeGreaterThan(10)
                    .allSatisfy(file -> assertThat(file).content(UTF_8).doesNotContain("private"));
        }
    }

    @Test
    void aRunningAuditIsNotStartedTwiceAndCanBeInterrupted() throws IOException, SQLException, InterruptedException {
        configure("one: {replicas: b, lock-timeout: 5min}");
        List<String> failures = new CopyOnWriteArrayList<>();
        Thread first = new Thread(() -> failures.add(
                catchThrowableOfType(PgcmpException.class, this::audit).getMessage()));
        try (Connection blocker = sides.side2().connect();
                java.sql.Statement statement = blocker.createStatement()) {
            statement.execute("BEGIN; LOCK t");
            first.start();
            sides.side2()
                    .awaitTrue("SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND relation = 't'::regclass)");

            assertThat(audit().get(0).errors()).singleElement().asString().contains("still running");
            assertThat(directory.resolve("pgcmp.prom")).doesNotExist();
            first.interrupt();
            first.join();
        }

        assertThat(failures).containsExactly("interrupted");
        assertThat(metrics()).contains("pgcmp_status{audit=\"one\",replica=\"b\",status=\"error\"} 1");
        assertThat(audit().get(0).status()).isEqualTo(Status.DIFFERENT);
        assertThat(new RunHistory(directory.resolve("pgcmp-history/one/b"), Instant.now())
                        .earlierRuns(RetentionPolicy.DEFAULT, Instant.now()))
                .map(AuditTrend.EarlierRun::status)
                .containsExactly(Status.ERROR, Status.DIFFERENT);
    }

    @Test
    void auditsThatShareAServerStayWithinItsBudget() throws IOException {
        // Each is slow enough for its monitor to connect, and has tables for more workers than fit.
        sides.both("CREATE TABLE u AS TABLE t; CREATE TABLE v AS TABLE t; CREATE TABLE w AS TABLE t");
        String slow = ": {replicas: b, jobs: 8, method: blocks, max-active: 99, filter: pg_sleep(0.05) IS NOT NULL}";
        configure(
                "{dsn: '" + sides.side1().dsn() + "', connections: 3}",
                "one" + slow + "\n  two" + slow + "\n  three" + slow);
        CompletableFuture<List<Outcome>> running = Background.start(this::audit);
        List<Integer> seen = new ArrayList<>();
        Await.until("the audits have ended", () -> {
            // Idle ones count too. A backend that was told to go may linger for a moment, so only a lasting excess is
            // one.
            seen.add(Integer.valueOf(sides.side1()
                    .value("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                            + " AND application_name LIKE 'pgcmp%' AND backend_type = 'client backend'")));
            return running.isDone();
        });

        assertThat(running.join())
                .map(Outcome::status)
                .containsExactly(Status.DIFFERENT, Status.DIFFERENT, Status.DIFFERENT);
        assertThat(seen).anyMatch(count -> count >= 2);
        assertThat(IntStream.range(1, seen.size()).map(i -> Math.min(seen.get(i - 1), seen.get(i))))
                .allMatch(count -> count <= 3);
    }

    @Test
    void checkFindsWhatWouldFailAndLeavesNothing() throws IOException {
        configure("""
                good: {replicas: b}
                  typo: {replicas: b, overrides: {t: {columns: nota}}}
                  unset: {replicas: c}
                  nowhere: {replicas: b, out: absent/diff}""");
        request = request.with(Audits.CHECK);

        List<Outcome> outcomes = audit();

        assertThat(outcomes)
                .map(Outcome::status)
                .containsExactly(Status.MATCH, Status.ERROR, Status.ERROR, Status.ERROR);
        assertThat(outcomes.toString()).contains("\"nota\"", "variable UNSET is not set", "absent/diff");
        assertThat(RunHistoryTest.names(directory)).containsExactly("audit.yaml");
    }

    @Test
    void aBrokenFileAlertsUntilItIsMended() throws IOException, InterruptedException {
        configure("one: {replicas: b}\n  old: {replicas: b}");
        audit();
        configure("one: {replica: b}");

        assertThatThrownBy(this::audit).hasMessageContaining("unknown key \"replica\"");
        assertThat(metrics()).contains("pgcmp_status{audit=\"(config)\",replica=\"\",status=\"error\"} 1");
        assertThat(directory.resolve("all.html")).content(UTF_8).contains("<title>pgcmp: error", "unknown key");

        configure("one: {replicas: b}");
        audit();
        assertThat(metrics()).contains("audit=\"one\"").doesNotContain("(config)", "\"old\"");
        Programs.output(
                Programs.installed("promtool", "check", "metrics")
                        .redirectInput(directory.resolve("pgcmp.prom").toFile()),
                directory);
    }

    @Test
    void noOutputOverwritesTheConfiguration() throws IOException {
        configure("one: {replicas: b}");
        request = request.with(Options.HTML, directory + "/./audit.yaml");

        assertThatThrownBy(this::audit).hasMessage("--html would overwrite the configuration");
        assertThat(directory.resolve("audit.yaml")).content().startsWith("version: 1");
    }

    @Test
    void aPipeGetsTheMetricsOfAllAuditsOnce() throws IOException {
        configure("one: {replicas: [b, c]}");
        ByteArrayOutputStream stdout = new ByteArrayOutputStream();

        AuditConfigRun.run(request.with(Options.METRICS, "-"), List.of(), environment(), AuditListener.NONE, stdout);

        assertThat(stdout.toString(UTF_8))
                .containsOnlyOnce("# TYPE pgcmp_status")
                .contains("replica=\"b\"", "replica=\"c\"");
    }

    @Test
    void aDamagedHistoryDoesNotStopTheAudit() throws IOException {
        configure("one: {replicas: b}");
        Path folder = audit().get(0).folder();
        Files.writeString(folder.resolve(RunHistory.CHANGES), "[1,");
        Files.writeString(folder.resolve(RunHistory.SUMMARY), "");

        Outcome outcome = audit().get(0);

        assertThat(outcome.status()).isEqualTo(Status.DIFFERENT);
        assertThat(outcome.change()).isNull();
        assertThat(audit().get(0).change()).isEqualTo(new Outcome.Change(0, 1, 0, 0, 0));
    }

    @Test
    void aHistoryThatCannotBeWrittenLeavesNoOldVerdict() throws IOException {
        configure("one: {replicas: b, summary: s.json}");
        for (String obstacle : List.of("pgcmp-history", "pgcmp-history/one/b")) {
            Path summary = Files.writeString(directory.resolve("s.json"), "yesterday");
            Files.createDirectories(directory.resolve(obstacle).getParent());
            Path file = Files.createFile(directory.resolve(obstacle));

            assertThat(audit().get(0).status()).isEqualTo(Status.ERROR);
            assertThat(summary).content(UTF_8).contains("could not");
            Files.delete(file);
        }
    }

    @Test
    void theSystemdUnitsAreValid() throws IOException, InterruptedException {
        Path units = Path.of("../deploy/systemd").toRealPath();
        ProcessBuilder verify = Programs.installed(
                "systemd-analyze",
                "verify",
                units + "/pgcmp-audit.service",
                units + "/pgcmp-audit.timer",
                units + "/pgcmp-watch.service");

        assertThat(Programs.output(verify.redirectErrorStream(true), directory))
                .doesNotContain("pgcmp-audit", "pgcmp-watch");
    }

    private void configure(String audits) throws IOException {
        configure("{dsn: '" + sides.side1().dsn() + "'}", audits);
    }

    private void configure(String reference, String audits) throws IOException {
        Files.writeString(directory.resolve("audit.yaml"), """
                version: 1
                servers:
                  a: %s
                  b: {dsn-env: B}
                  c: {dsn-env: UNSET}
                defaults: {reference: a, all: true}
                audits:
                  %s
                """.formatted(reference, audits));
    }

    private Map<String, String> environment() {
        return Map.of("B", sides.side2().dsn());
    }

    private List<Outcome> audit() {
        return AuditConfigRun.run(
                request, List.of(), environment(), AuditListener.NONE, OutputStream.nullOutputStream());
    }

    private String metrics() throws IOException {
        return Files.readString(directory.resolve("pgcmp.prom"));
    }
}
