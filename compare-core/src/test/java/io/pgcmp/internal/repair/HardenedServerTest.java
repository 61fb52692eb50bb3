package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.internal.audit.AuditConfigRun;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers on which {@code md5()} fails, as in FIPS mode, and {@code pg_control_system()} cannot be called. */
class HardenedServerTest {
    /** A superuser, as a repair needs, would not notice a REVOKE. */
    private static final String HARDEN = """
            ALTER FUNCTION md5(text) RENAME TO no_md5; ALTER FUNCTION md5(bytea) RENAME TO no_md5;
            ALTER FUNCTION pg_control_system RENAME TO no_control;
            CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b');
            CREATE TABLE keyless (v text); INSERT INTO keyless VALUES ('a'), ('a'), ('b')""";

    private static final String DRIFT = """
            UPDATE t SET v = 'x' WHERE id = 1; UPDATE t SET id = 3 WHERE id = 2; UPDATE keyless SET v = 'c' WHERE v = 'a'""";

    @TempDir
    Path directory;

    @Test
    void auditScriptRepairAndUndoAllWork() throws IOException {
        try (Repairing repairing = new Repairing(Sides.create(), directory).given(HARDEN, DRIFT)) {
            Path config = Files.writeString(directory.resolve("audit.yaml"), """
                    version: 1
                    servers: {a: {dsn-env: A}, b: {dsn-env: B}}
                    audits: {one: {reference: a, replicas: b, all: true}}""");
            Map<String, String> dsns = Map.of(
                    "A",
                    repairing.sides.side1().dsn(),
                    "B",
                    repairing.sides.side2().dsn());
            Request audit = Request.EMPTY.with(Audits.CONFIG, config.toString());
            assertThat(AuditConfigRun.run(audit, List.of(), dsns, AuditListener.NONE, OutputStream.nullOutputStream()))
                    .singleElement()
                    .matches(outcome -> outcome.status() == Status.DIFFERENT);
            for (String method : List.of("digest", "blocks")) {
                assertThat(Comparing.compare(repairing.request("--method", method))
                                .status())
                        .isEqualTo(Status.DIFFERENT);
            }
            repairing.mends();
        }
    }

    @Test
    void side1IsNeverTakenForSide2AndUndoOutlastsARestart() {
        try (Server server2 = Server.start();
                Sides scratch = Sides.create()) {
            server2.database("postgres")
                    .execute("CREATE DATABASE " + scratch.side1().name());
            Sides sides =
                    new Sides(scratch.side1(), server2.database(scratch.side1().name()));
            Repairing repairing = new Repairing(sides, directory).given(HARDEN, DRIFT);
            List<String> before = repairing.side2();
            Path script = repairing.script(repairing.request()).file();
            Path journal = repairing.apply().file();

            assertThat(Repairing.psql(sides.side1(), script)).contains("another server", "exit ");
            assertThatThrownBy(() -> repairing.undo(journal, sides.side1().dsn()))
                    .hasMessageContaining("another server");
            server2.restart();
            assertThat(repairing.undo(journal).leftAlone()).isZero();
            assertThat(repairing.side2()).isEqualTo(before);
        }
    }
}
