package io.pgcmp.internal.sql;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.text.Log;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** One connection to one side. One thread uses it at a time; any thread may {@link #abort} or watch it. */
public final class Session implements AutoCloseable {
    /** A call to the driver. */
    interface Call<T extends @Nullable Object> {
        T on(Connection connection) throws SQLException;
    }

    private static final String ROW_TOO_LARGE_HINT =
            "PostgreSQL sends no row whose text is over 1 GB, and bytea doubles in text. "
                    + "Leave the value out with --exclude-columns or --filter.";

    private static final String LOCKS_HINT =
            "pgcmp reads pg_locks to be sure that a table was not rewritten. In this database, "
                    + "GRANT SELECT ON pg_catalog.pg_locks and GRANT EXECUTE ON FUNCTION pg_catalog.pg_lock_status() to its role.";

    private final Side side;
    private final Connection connection;
    private final int majorVersion;
    private final AtomicReference<@Nullable PgcmpException> abortedFor = new AtomicReference<>();
    private volatile long backendPid;
    private volatile boolean waiting;

    /** Not volatile: it moves once a row, and the watchdog needs only to see it move eventually. */
    private long calls;

    private String afterBegin = "";
    private @Nullable Runnable beforeCommit;

    public Session(ConnectionFactory connections, Side side) {
        this.side = side;
        Stopwatch stopwatch = Stopwatch.start();
        connection = connections.open();
        majorVersion = call(open -> open.getMetaData().getDatabaseMajorVersion());
        backendPid = call(open -> open.unwrap(PGConnection.class).getBackendPID());
        Log.debug(
                "%s, pid %d, %d ms: logged in to %s",
                side, backendPid, stopwatch.elapsed().toMillis(), connections);
    }

    public Side side() {
        return side;
    }

    public int majorVersion() {
        return majorVersion;
    }

    /** Has the server end a query soon after its client is gone. Only servers on Linux accept the setting. */
    public void endQueriesWithClient() {
        afterBegin = majorVersion >= 14 ? "SET LOCAL client_connection_check_interval = 500; " : "";
    }

    /** Starts a read-only transaction with one snapshot, and runs {@code then} in the same round trip. */
    public List<List<ResultRow>> begin(SessionSettings settings, String then) {
        return begin("ISOLATION LEVEL REPEATABLE READ READ ONLY", settings, then);
    }

    /** As {@link #begin(SessionSettings, String)}, with other transaction modes. */
    public List<List<ResultRow>> begin(String modes, SessionSettings settings, String then) {
        // Behind a pooler every transaction may get another backend.
        List<List<ResultRow>> results = script("BEGIN " + modes + "; " + settings.sql(majorVersion) + afterBegin + then
                + "; SELECT pg_catalog.pg_backend_pid() AS pid");
        backendPid = results.remove(results.size() - 1).get(0).number("pid");
        return results;
    }

    /** Runs one query in a transaction of its own, in one round trip. */
    public List<ResultRow> once(SessionSettings settings, String sql) {
        return begin(settings, sql + "; COMMIT").get(0);
    }

    /**
     * Ends the transaction. A read may prune pages and so write WAL; a commit has it flushed soon, while after a
     * rollback a subscriber could wait many seconds to reach side 1's LSN.
     */
    public void commit() {
        if (beforeCommit != null) {
            beforeCommit.run();
        }
        script("COMMIT");
    }

    /** Runs the statements and then ends the transaction, in one round trip if nothing has to come between. */
    public List<List<ResultRow>> commitAfter(String sql) {
        if (beforeCommit == null) {
            return script(sql + "; COMMIT");
        }
        List<List<ResultRow>> results = script(sql);
        commit();
        return results;
    }

    /** Sets what {@link #commit} does first, while the transaction still holds its locks. */
    public void beforeEachCommit(Runnable action) {
        beforeCommit = action;
    }

    /** Runs any number of statements in one round trip, and returns the rows of each that has a result. */
    public List<List<ResultRow>> script(String sql) {
        List<List<ResultRow>> results = new ArrayList<>();
        execute(sql, () -> {
            List<ResultRow> rows = new ArrayList<>();
            results.add(rows);
            return rows::add;
        });
        return results;
    }

    /** The same for many rows, which are handed over in order and not kept. */
    public void script(String sql, Consumer<ResultRow> action) {
        execute(sql, () -> action);
    }

    private void execute(String sql, Supplier<Consumer<ResultRow>> nextResult) {
        StatementLog log = new StatementLog(this, sql);
        call(log, open -> {
            try (Statement statement = open.createStatement()) {
                statement.setEscapeProcessing(false);
                boolean rows = statement.execute(sql);
                for (; rows || statement.getLargeUpdateCount() != -1; rows = statement.getMoreResults()) {
                    if (rows) {
                        ResultRow.forEach(statement.getResultSet(), nextResult.get());
                    }
                }
                log.succeeded();
                return true;
            }
        });
    }

    public List<ResultRow> query(String sql) {
        return script(sql).get(0);
    }

    public ResultRow one(String sql) {
        return query(sql).get(0);
    }

    /** Streams a query's rows. COPY, unlike a cursor, lets the server run the query in parallel. */
    public CopyStream copy(String select, boolean binary) {
        String sql = "COPY (" + select + ") TO STDOUT" + (binary ? " (FORMAT binary)" : "");
        StatementLog log = new StatementLog(this, sql);
        CopyOut rows =
                call(log, open -> open.unwrap(PGConnection.class).getCopyAPI().copyOut(sql));
        return new CopyStream(this, log, rows);
    }

    /** Streams a query's rows as text. */
    public void forEachRow(String select, Consumer<TextTuple> action) {
        CopyStream copy = copy(select, false);
        for (byte[] line = copy.next(); line != null; line = copy.next()) {
            action.accept(CopyText.fields(line));
        }
    }

    /** The same for a result that is known to be small. */
    public List<TextTuple> rows(String select) {
        List<TextTuple> rows = new ArrayList<>();
        forEachRow(select, rows::add);
        return rows;
    }

    /** Every use of the connection goes through here, so that the watchdog sees it and its failure names the side. */
    private <T extends @Nullable Object> T call(Call<T> call) {
        calls++;
        waiting = true;
        try {
            return call.on(connection);
        } catch (SQLException e) {
            throw failure(e);
        } finally {
            waiting = false;
        }
    }

    <T extends @Nullable Object> T call(StatementLog log, Call<T> call) {
        try {
            return call(call);
        } catch (PgcmpException e) {
            throw log.failed(e);
        }
    }

    public long backendPid() {
        return backendPid;
    }

    /** Whether a pooler stands between: it makes up the process ID that the client is told at login. */
    public boolean isPooled() {
        long told = call(open -> open.unwrap(PGConnection.class).getBackendPID());
        return told != one("SELECT pg_catalog.pg_backend_pid() AS pid").number("pid");
    }

    public boolean isAmong(List<String> pids) {
        return pids.contains(Long.toString(backendPid));
    }

    /** A number that stays the same for as long as one call waits for the server; negative between calls. */
    public long pendingCall() {
        return waiting ? calls : -1;
    }

    boolean isAborted() {
        return abortedFor.get() != null;
    }

    /** Cancels what the server is doing and cuts the connection. Every use then fails with {@code reason}. */
    public void abort(PgcmpException reason) {
        if (!abortedFor.compareAndSet(null, reason)) {
            return;
        }
        Log.debug("%s, pid %d: cancelling and disconnecting", side, backendPid);
        // The cancel request travels on a connection of its own, which may be just as dead as this one.
        try {
            WorkerPool.start("pgcmp-cancel", () -> {
                        connection.unwrap(PGConnection.class).cancelQuery();
                        return true;
                    })
                    .get(1, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException notCancelled) {
            // The connection is cut either way.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        try {
            connection.abort(Runnable::run);
        } catch (SQLException alreadyGone) {
            // The server cleans up when it notices.
        }
    }

    @Override
    public void close() {
        if (!isAborted()) {
            BorrowedConnection.closeQuietly(connection);
        }
    }

    /** SQLSTATEs cannot tell these errors from others, so the parts of the message that are never translated do. */
    private static @Nullable String hint(ServerErrorMessage error) {
        String message = String.valueOf(error.getMessage());
        if (message.startsWith("invalid memory alloc request size") || "enlargeStringInfo".equals(error.getRoutine())) {
            return ROW_TOO_LARGE_HINT;
        }
        return "42501".equals(error.getSQLState()) && message.contains("pg_lock") ? LOCKS_HINT : error.getHint();
    }

    private PgcmpException failure(SQLException cause) {
        PgcmpException reason = abortedFor.get();
        if (reason != null) {
            return reason;
        }
        if (cause.getCause() instanceof OutOfMemoryError memory) {
            return PgcmpException.of(memory);
        }
        ServerErrorMessage server = cause instanceof PSQLException sent ? sent.getServerErrorMessage() : null;
        if (server != null) {
            return new PgcmpException("query failed on " + side + ": " + server.getMessage(), cause)
                    .detail(server.getDetail())
                    .hint(hint(server))
                    .sqlState(server.getSQLState())
                    .side(side)
                    .serverMessage(server.getMessage());
        }
        boolean lost = String.valueOf(cause.getSQLState()).startsWith("08");
        return new PgcmpException(lost ? "lost the connection to " + side : "query failed on " + side, cause)
                .detail(cause.getMessage())
                .sqlState(cause.getSQLState())
                .side(side);
    }
}
