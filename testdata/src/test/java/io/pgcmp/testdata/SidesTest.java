package io.pgcmp.testdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("versions")
class SidesTest {
    @Test
    void runsScriptsOneStatementAtATime() {
        try (Database database = Server.shared(1).createDatabase("ENCODING 'LATIN1'")) {
            database.execute("""
                    CREATE TABLE t (a text, b jsonb); -- a comment; with a semicolon
                    DO $$ BEGIN INSERT INTO t VALUES ('é;', '{"k": 1}'); END $$;
                    BEGIN; DELETE FROM t; ROLLBACK;
                    VACUUM t;
                    """);
            assertThat(database.rows("SELECT a, b ? 'k', NULL, getdatabaseencoding() FROM t"))
                    .containsExactly(Arrays.asList("é;", "t", null, "LATIN1"));
            assertThatThrownBy(() -> database.value("SELECT 1 WHERE false")).hasMessageContaining("no row");
            assertThatThrownBy(() -> database.execute("SELECT 1 / 0")).hasMessageContaining("division by zero");
        }
    }

    @Test
    void replicatesAndLeavesNothingBehind() throws SQLException {
        Sides sides = Sides.create();
        sides.both("CREATE TABLE t (id int PRIMARY KEY)");
        sides.side1().execute("INSERT INTO t VALUES (0); CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
        assertThat(sides.side2().value("SELECT count(*) FROM t")).isEqualTo("1");
        for (int id = 1; id <= 5; id++) {
            sides.side1().execute("SET synchronous_commit = off; INSERT INTO t VALUES (" + id + ")");
            sides.awaitApplied();
            assertThat(sides.side2().value("SELECT max(id) FROM t")).isEqualTo("" + id);
        }

        try (Connection forgotten = sides.side2().connect()) {
            forgotten.setAutoCommit(false);
            forgotten.createStatement().execute("LOCK t");
            sides.side1().execute("BEGIN; INSERT INTO t VALUES (9); PREPARE TRANSACTION 'forgotten'");
            sides.close();
        }
        for (Database side : Arrays.asList(sides.side1(), sides.side2())) {
            assertThatThrownBy(side::connect).hasMessageContaining("does not exist");
        }
        assertThat(Server.shared(1).database("postgres").rows("TABLE pg_replication_slots"))
                .isEmpty();
    }

    @Test
    void followsOnAStandby() {
        try (Database primary = Server.shared(1).createDatabase();
                Server standby = primary.server().startStandby();
                Sides sides = new Sides(primary, standby.database(primary.name()))) {
            primary.execute("CREATE TABLE t AS SELECT 7 AS id");
            sides.awaitApplied();
            assertThat(sides.side2().value("SELECT id FROM t WHERE pg_is_in_recovery()"))
                    .isEqualTo("7");
        }
    }
}
