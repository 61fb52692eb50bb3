package io.pgcmp.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code --check} finds what a server would refuse a role that may only read. */
class PreflightTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE SEQUENCE s; GRANT SELECT ON s TO PUBLIC | all: true, sequences: true |
            CREATE SEQUENCE s | all: true, sequences: true | permission denied for sequence s
            ALTER TABLE t ENABLE ROW LEVEL SECURITY | all: true | row-level security
            CREATE SCHEMA s; ALTER TABLE t SET SCHEMA s | all: true | permission denied for schema s
            SELECT lo_create(7) | all: true, large-objects: true | permission denied
            SELECT | all: true, filter: absent > 0 | does not exist
            CREATE MATERIALIZED VIEW v AS SELECT 1 WITH NO DATA; GRANT SELECT ON v TO PUBLIC | table: v | not been populated
            CREATE FUNCTION f() RETURNS int AS 'BEGIN RETURN 1; END' LANGUAGE plpgsql; REVOKE ALL ON FUNCTION f FROM PUBLIC; \
              CREATE VIEW v AS SELECT f(); GRANT SELECT ON v TO PUBLIC | table: v | permission denied for function f
            CREATE EXTENSION file_fdw; CREATE SERVER s FOREIGN DATA WRAPPER file_fdw; \
              CREATE FOREIGN TABLE v (id int) SERVER s OPTIONS (program 'exit 1'); GRANT SELECT ON v TO PUBLIC | table: v | exit 1
            """)
    void agreesWithTheRun(String setUp, String selection, String error) throws IOException {
        try (Sides sides = Sides.create()) {
            String role = "checker_" + sides.side1().name();
            sides.both(
                    "CREATE ROLE " + role + " LOGIN; CREATE TABLE t (id int); GRANT SELECT ON t TO PUBLIC; " + setUp);
            Path config = Files.writeString(directory.resolve("audit.yaml"), """
                    version: 1
                    servers: {a: {dsn: '%s'}, b: {dsn: '%s'}}
                    audits: {one: {reference: a, replicas: b, %s}}
                    """.formatted(
                            sides.side1().dsn(role), sides.side2().dsn(role), selection));
            Request request = Request.EMPTY.with(Audits.CONFIG, config.toString());
            Outcome checked = audit(request.with(Audits.CHECK));
            assertThat(checked.status()).isEqualTo(error == null ? Status.MATCH : Status.ERROR);
            assertThat(checked.errors().toString()).contains(error == null ? "[]" : error);
            assertThat(audit(request).status()).isEqualTo(checked.status());
        }
    }

    private static Outcome audit(Request request) {
        return AuditConfigRun.run(request, List.of(), Map.of(), AuditListener.NONE, OutputStream.nullOutputStream())
                .get(0);
    }
}
