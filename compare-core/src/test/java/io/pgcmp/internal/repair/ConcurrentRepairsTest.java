package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Background;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.PgBouncer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two writers of a table without a key, of which the first has inserted a row and not yet committed. */
class ConcurrentRepairsTest extends WithSides {
    @BeforeEach
    void createTable() {
        pair.given("""
                CREATE TABLE t (id int, v text) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t DEFAULT;
                INSERT INTO t VALUES (1, 'a'), (2, 'b')""", """
                DELETE FROM t WHERE id = 2;
                CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN SET LOCAL lock_timeout = 0; PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
                CREATE TRIGGER hold AFTER INSERT ON part FOR EACH ROW EXECUTE FUNCTION hold();
                ALTER TABLE part ENABLE ALWAYS TRIGGER hold""");
    }

    @Test
    void aRootAndItsPartition() throws SQLException {
        overlap(() -> pair.apply("--table", "t"), () -> pair.apply("--table", "part"));
    }

    @Test
    void aRepairAndAScript() throws SQLException {
        Path script = pair.script(pair.request()).file();
        overlap(
                pair::apply,
                () -> assertThat(Repairing.psql(sides.side2(), script)).isEqualTo("0|1\n"));
    }

    @Test
    void anUndoAndARepair() throws SQLException {
        sides.side2().execute("INSERT INTO t VALUES (2, 'b')");
        sides.side1().execute("DELETE FROM t WHERE id = 2");
        Path journal = pair.apply().file();
        sides.side1().execute("INSERT INTO t VALUES (2, 'b')");
        overlap(() -> pair.undo(journal), pair::apply);
    }

    @Test
    void behindATransactionPooler() throws SQLException {
        Optional<PgBouncer> started = PgBouncer.start(sides.side2().server());
        assumeTrue(started.isPresent());
        try (PgBouncer pooler = started.orElseThrow()) {
            Request request = pair.request().with(Options.DSN2, pooler.dsn(sides.side2()));
            overlap(() -> pair.apply(request), () -> pair.apply(request));
            assertThat(sides.side2().isTrue(advisoryLocks("true") + " = 0")).isTrue();
        }
    }

    private void overlap(Runnable first, Runnable second) throws SQLException {
        try (Connection holder = sides.side2().connect();
                Statement statement = holder.createStatement()) {
            statement.execute("SELECT pg_advisory_lock(1)");
            CompletableFuture<Boolean> one = startUntilWaiting(first, 1);
            CompletableFuture<Boolean> two = startUntilWaiting(second, 2);
            statement.execute("SELECT pg_advisory_unlock(1)");
            one.join();
            two.join();
        }
        assertThat(pair.side2()).containsExactly("part (1,a)", "part (2,b)");
    }

    private CompletableFuture<Boolean> startUntilWaiting(Runnable writer, int waiters) {
        CompletableFuture<Boolean> running = Background.start(() -> {
            writer.run();
            return true;
        });
        sides.side2().awaitTrue(advisoryLocks("NOT granted") + " = " + waiters);
        return running;
    }

    private static String advisoryLocks(String condition) {
        return "SELECT (SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database"
                + " WHERE datname = current_database() AND locktype = 'advisory' AND " + condition + ")";
    }
}
