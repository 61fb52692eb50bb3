package io.pgcmp.internal.settle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.pgcmp.testdata.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;

/** Someone else's transaction, kept from ending until it is closed. */
public record Holding(Runnable release) implements AutoCloseable {
    /** Runs the statements and stays idle in their transaction; closing rolls it back. */
    public static Holding open(Database database, String sql) {
        Connection connection = database.connect();
        run(connection, "BEGIN; " + sql);
        return new Holding(() -> {
            try (connection) {
                run(connection, "ROLLBACK");
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    public static Holding lock(Database database, String table, String mode) {
        return open(database, "LOCK " + table + " IN " + mode + " MODE");
    }

    /** Commits the statements on a server whose synchronous standby is away: flushed and sent, but not visible. */
    public static Holding commit(Database database, String sql) {
        CompletableFuture<Void> commit = CompletableFuture.runAsync(
                () -> database.execute("SET synchronous_commit = on; BEGIN; " + sql + "; COMMIT"),
                work -> new Thread(work).start());
        String waiting = " FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND datname = current_database()";
        database.awaitTrue("SELECT true" + waiting);
        return new Holding(() -> {
            database.execute("SELECT pg_cancel_backend(pid)" + waiting);
            commit.join();
        });
    }

    public static CompletableFuture<Void> forMillis(Holding holding, int millis) {
        return CompletableFuture.runAsync(holding::close, CompletableFuture.delayedExecutor(millis, MILLISECONDS));
    }

    @Override
    public void close() {
        release.run();
    }

    private static void run(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
