package io.pgcmp.internal.schema;

import static io.pgcmp.internal.schema.Schemas.findings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Background;
import io.pgcmp.testdata.Sides;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading definitions beside other sessions. */
@Tag("versions")
class SchemaUnderDdlTest {
    private static final String TABLE =
            "CREATE TABLE t (a int CHECK (a > 0)); CREATE INDEX i ON t (a); CREATE VIEW v AS SELECT a FROM t";
    private static final String WAITING =
            "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";

    @AutoClose
    private final Sides sides = Sides.create();

    /** The snapshot shows side 1 as it was, the printed definitions as it has become, and side 2 is already so. */
    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE t RENAME a TO b", "DROP TABLE t CASCADE", "ALTER TABLE t RENAME TO u"})
    void ddlThatCommitsDuringTheReadingGivesNoFinding(String ddl) throws SQLException {
        sides.both(TABLE);
        sides.side2().execute(ddl);
        try (Connection other = sides.side1().connect();
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN; LOCK t; " + ddl);
            CompletableFuture<List<String>> found = Background.start(() -> findings(sides));
            sides.side1().awaitTrue(WAITING);
            statement.execute("COMMIT");

            assertThat(found.join()).isEmpty();
        }
    }

    @Test
    void aTableThatStaysLockedIsAnError() throws SQLException {
        sides.both(TABLE);
        try (Connection other = sides.side2().connect();
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN; LOCK t");

            assertThatThrownBy(() -> findings(sides, "--lock-timeout", "50ms"))
                    .hasMessageStartingWith("could not read the definitions on side 2 within");
        }
    }

    @Test
    void anotherSessionsTemporaryObjectsAreLeftOut() throws SQLException {
        try (Connection other = sides.side1().connect();
                Statement statement = other.createStatement()) {
            statement.execute("""
                    CREATE TEMP TABLE t (a serial PRIMARY KEY); CREATE TEMP VIEW v AS TABLE t; GRANT SELECT ON t TO PUBLIC;
                    CREATE FUNCTION pg_temp.f() RETURNS int LANGUAGE sql AS 'SELECT 1'; CREATE DOMAIN pg_temp.d AS int CHECK (VALUE > 0)""");

            assertThat(findings(sides)).isEmpty();
        }
    }
}
