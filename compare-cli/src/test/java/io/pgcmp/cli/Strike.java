package io.pgcmp.cli;

import io.pgcmp.model.Side;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One fault, which strikes while a proxy keeps the run standing at some byte. */
record Strike(Kind kind, Stage stage, Side side, String table) {
    /** Each has the words by which a run that it ends may name the cause. */
    enum Kind {
        KILLED_BACKEND("connect|terminating"),
        RESTART("connect|terminating"),
        CRASH("connect|terminating"),
        CUT("connect"),
        SILENCE("silent|no answer"),
        NO_FREE_CONNECTION("too many connections|connect|terminating"),
        HELD_LOCK("lock"),
        VACUUM_FULL("rewritten"),
        TRUNCATE("truncated"),
        ALTER("altered"),
        DROP("does not exist|no table|dropped"),
        DETACH("detached|cannot be repaired\\n.*is a partition of"),
        FULL_DEVICE("No space left"),
        FILE_SIZE_LIMIT("File too large"),
        CLOSED_PIPE("Broken pipe"),
        INT("interrupted"),
        TERM("interrupted");

        final String causes;

        Kind(String causes) {
            this.causes = causes;
        }

        boolean needsProcess() {
            return compareTo(FILE_SIZE_LIMIT) >= 0;
        }

        boolean changesTheAnswer() {
            return List.of(TRUNCATE, ALTER, DROP, DETACH).contains(this);
        }
    }

    /** Strikes, lets the run go on, and takes back what would keep any run from ending. */
    void hit(Launched run) {
        Database database = stage.database(side);
        String kill = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + Stage.ROLE + "'";
        String limit = "ALTER ROLE " + Stage.ROLE + " CONNECTION LIMIT ";
        switch (kind) {
            case KILLED_BACKEND -> database.execute(kill + " ORDER BY query_start DESC LIMIT 1");
            case RESTART, CRASH -> {
                // Either waits for clients that the proxy may be holding, even for one that has yet to log in.
                int logged = database.server().log().length();
                CompletableFuture<Void> restart = background(() -> {
                    if (kind == Kind.CRASH) {
                        database.server().crash();
                    }
                    database.server().restart();
                });
                Await.until(
                        "the server to go down",
                        () -> database.server().log().indexOf("shutdown request", logged) >= 0);
                thaw();
                restart.join();
            }
            case CUT -> {
                stage.proxy(side).cut();
                awaitReaction(run);
            }
            case SILENCE -> {
                stage.proxy(side).silence();
                stage.proxy(side == Side.ONE ? Side.TWO : Side.ONE).heal();
                awaitReaction(run);
            }
            case NO_FREE_CONNECTION -> {
                database.execute(limit + "0; " + kill);
                thaw();
                awaitReaction(run);
                database.execute(limit + "-1");
            }
            case HELD_LOCK -> alongside("LOCK " + table, run::exit);
            case VACUUM_FULL -> alongside("VACUUM FULL " + table, () -> {});
            case TRUNCATE -> alongside("TRUNCATE " + table, () -> {});
            case ALTER -> alongside("ALTER TABLE " + table + " RENAME v TO w", () -> {});
            case DROP -> alongside("DROP TABLE " + table, () -> {});
            case DETACH -> alongside("ALTER TABLE parted DETACH PARTITION parted_high", () -> {});
            case CLOSED_PIPE -> run.closeStandardOutput();
            case INT, TERM -> run.signal(kind.name());
            case FULL_DEVICE, FILE_SIZE_LIMIT -> {} // These are in place from the start.
        }
        thaw();
    }

    private void thaw() {
        for (Side each : Side.values()) {
            stage.proxy(each).heal();
        }
    }

    /** Runs a statement that may have to wait for the run, and holds its locks until {@code then} is over. */
    private void alongside(String sql, Runnable then) {
        Database database = stage.database(side);
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Void> session = background(() -> {
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(kind != Kind.HELD_LOCK);
                statement.execute(sql);
                done.complete(null);
                then.run();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
        Await.until(
                sql,
                () -> done.isDone()
                        || session.isDone()
                        || database.isTrue("SELECT true FROM pg_locks WHERE NOT granted"));
        thaw();
        session.join();
    }

    /** A run may say nothing of a failure, as when only its monitor is struck. */
    private static void awaitReaction(Launched run) {
        long start = System.nanoTime();
        Await.until(
                "a reaction",
                () -> run.hasEnded() || run.said().contains("retrying") || System.nanoTime() - start > 3e9);
    }

    private static CompletableFuture<Void> background(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    @Override
    public String toString() {
        return kind + " on " + side + ", table " + table;
    }
}
