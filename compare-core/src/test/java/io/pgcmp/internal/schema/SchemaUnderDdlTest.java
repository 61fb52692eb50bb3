package io.pgcmp.internal.schema;

import static io.pgcmp.internal.schema.Schemas.findings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Background;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SideSettings;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Sides;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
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

    /** One of two tables is always locked by a rename, so that each reading waits for one to commit. */
    @Test
    void underUnendingDdlOnlyWhatEveryReadingShowsIsConfirmed() throws SQLException {
        sides.both("CREATE TABLE t0 (); CREATE TABLE t1 ()");
        sides.side1().execute("""
                ALTER TABLE t0 ADD a0 int DEFAULT 1; ALTER TABLE t1 ADD a1 int DEFAULT 1;
                CREATE VIEW lasting AS SELECT 1""");

        try (Connection first = sides.side1().connect();
                Connection second = sides.side1().connect()) {
            List<Statement> renaming = List.of(first.createStatement(), second.createStatement());
            IntFunction<String> rename = i -> "BEGIN; ALTER TABLE t%d RENAME a%d TO a%d".formatted(i % 2, i, i + 2);
            renaming.get(0).execute(rename.apply(0));
            renaming.get(1).execute(rename.apply(1));
            CompletableFuture<List<String>> found = Background.start(() -> findings(sides));
            for (int i = 2; !found.isDone(); i++) {
                Await.until(
                        "a reading to wait or to end",
                        () -> found.isDone() || sides.side1().isTrue(WAITING));
                renaming.get(i % 2).execute("COMMIT; " + rename.apply(i));
            }

            assertThat(found.join())
                    .contains("view public.lasting: missing on side 2")
                    .filteredOn(line -> !line.startsWith("view"))
                    .isNotEmpty()
                    .allMatch(line -> line.startsWith("undecided column") && line.contains("DDL kept running"));
        }
    }

    /** The server logs one statement for each message that it gets, which is one round trip. */
    @Test
    void roundTripsDoNotGrowWithTheObjects() {
        sides.side1().execute("ALTER DATABASE " + sides.side1().name() + " SET log_statement = 'all'");
        long few = statementsOfAComparison(0);
        sides.side1().execute("""
                DO $$ BEGIN FOR i IN 1..250 LOOP
                  EXECUTE format('CREATE TABLE t%1$s (a int DEFAULT 1); CREATE VIEW v%1$s AS TABLE t%1$s', i);
                END LOOP; END $$""");

        assertThat(statementsOfAComparison(250)).isEqualTo(few).isPositive();
    }

    private long statementsOfAComparison(int views) {
        int start = sides.side1().server().log().length();
        Request request = Schemas.request(sides);
        try (SessionPool pool = new SessionPool(Pair.of(side -> SideSettings.connections(request, side)))) {
            SchemaReport report = pool.with(sessions -> SchemaComparison.compare(sessions, SchemaSettings.of(request)));
            assertThat(report.findings())
                    .filteredOn(finding -> finding.kind() == Finding.ObjectKind.VIEW)
                    .hasSize(views);
        }
        return sides.side1()
                .server()
                .log()
                .substring(start)
                .lines()
                .filter(line -> line.contains("LOG:  statement:"))
                .count();
    }

    @Test
    void aTableThatStaysLockedIsAnErrorUnlessItIsLeftOut() throws SQLException {
        sides.both("""
                CREATE TABLE t (a int DEFAULT 1 CONSTRAINT k PRIMARY KEY CHECK (a > 0)) PARTITION BY LIST (a);
                ALTER TABLE t REPLICA IDENTITY USING INDEX k; CREATE VIEW v AS TABLE t; CREATE POLICY p ON t USING (a > 0);
                CREATE RULE r AS ON DELETE TO t WHERE old.a > 0 DO NOTHING;
                CREATE TRIGGER g AFTER UPDATE ON t FOR EACH ROW WHEN (new.a > 0) EXECUTE FUNCTION suppress_redundant_updates_trigger()""");
        sides.side1().execute("CREATE SCHEMA a");
        try (Connection other = sides.side2().connect();
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN; LOCK t");

            assertThatThrownBy(() -> findings(sides, "--lock-timeout", "50ms"))
                    .hasMessageStartingWith("could not read the definitions on side 2 within");
            assertThat(findings(sides, "--schema", "a")).containsExactly("schema a: missing on side 2");
            assertThat(findings(sides, "--exclude-table", "t", "--exclude-table", "v"))
                    .containsExactly("schema a: missing on side 2");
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
