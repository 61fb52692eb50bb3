package io.pgcmp.internal.sql;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.TransactionState;
import org.postgresql.util.PSQLException;

/**
 * Borrows one side's connections from the caller's {@link DataSource}. Thread-safe.
 *
 * <p>A pool makes a borrower wait when it is empty, and the run itself may hold what it waits for. So a run that holds a
 * connection waits only briefly, and then fails as if the server were full, upon which its workers take turns.
 */
final class DataSourceFactory implements ConnectionFactory {
    private static final Duration MIN_WAIT = Duration.ofMillis(500);
    private static final Duration FULL_POOL_MEMORY = Duration.ofSeconds(10);

    /** The pool had no more to give while the run held so many. */
    private record PoolLimit(int connections, Deadline expiry) {}

    private final DataSource source;
    private final Side side;
    private final Duration timeout;
    private final Set<BaseConnection> borrowed = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable String> database = new AtomicReference<>();
    private volatile Duration briefWait = MIN_WAIT;
    private volatile @Nullable PoolLimit limit;

    /** {@code timeout} bounds the wait of a run that holds no connection. */
    DataSourceFactory(DataSource source, Side side, Duration timeout) {
        this.source = source;
        this.side = side;
        this.timeout = timeout;
    }

    @Override
    public Connection open() {
        PoolLimit known = limit;
        if (known != null && borrowed.size() >= known.connections && !known.expiry.hasPassed()) {
            throw exhausted(briefWait);
        }
        CompletableFuture<Connection> arrival = new CompletableFuture<>();
        Future<?> login = WorkerPool.start("pgcmp-login", () -> borrow(arrival));
        try {
            return await(arrival);
        } catch (PgcmpException e) {
            // Either the connection has just arrived and is closed here, or the login sees this and closes it.
            if (!arrival.completeExceptionally(e) && !arrival.isCompletedExceptionally()) {
                BorrowedConnection.closeQuietly(arrival.join());
            }
            login.cancel(true);
            throw e;
        }
    }

    private Connection await(Future<Connection> arrival) {
        Stopwatch waited = Stopwatch.start();
        while (true) {
            try {
                Connection connection = arrival.get(briefWait.toNanos(), TimeUnit.NANOSECONDS);
                // Where a login is slow, a slow answer does not mean that a pool is empty.
                Duration slowLogin = waited.elapsed().multipliedBy(2);
                briefWait = borrowed.size() == 1 && slowLogin.compareTo(MIN_WAIT) > 0 ? slowLogin : briefWait;
                return connection;
            } catch (TimeoutException e) {
                int held = borrowed.size();
                if (held > 0) {
                    limit = new PoolLimit(held, Deadline.after(FULL_POOL_MEMORY));
                    throw exhausted(waited.elapsed());
                }
                if (waited.elapsed().compareTo(timeout) > 0) {
                    throw exhausted(timeout);
                }
            } catch (ExecutionException e) {
                throw e.getCause() instanceof PgcmpException known ? known : withoutUrl(e);
            } catch (InterruptedException e) {
                throw WorkerPool.interrupted(e);
            }
        }
    }

    private boolean borrow(CompletableFuture<Connection> arrival) {
        Connection connection = null;
        try {
            connection = source.getConnection();
            connection = prepare(connection);
            arrival.complete(connection);
        } catch (SQLException | RuntimeException | Error e) {
            arrival.completeExceptionally(e);
        }
        if (connection != null && arrival.isCompletedExceptionally()) {
            BorrowedConnection.closeQuietly(connection);
        }
        return true;
    }

    private Connection prepare(Connection handle) throws SQLException {
        if (!handle.isWrapperFor(BaseConnection.class)) {
            throw failure("its DataSource does not give connections of PostgreSQL's JDBC driver")
                    .detail("It gave a " + handle.getClass().getName() + ".");
        }
        BaseConnection driver = handle.unwrap(BaseConnection.class);
        QueryExecutor executor = driver.getQueryExecutor();
        String reached =
                "postgresql://" + executor.getUser() + "@" + executor.getHostSpec() + "/" + executor.getDatabase();
        String first = database.compareAndExchange(null, reached);
        if (first != null && !first.equals(reached)) {
            // A snapshot means nothing on another server, and a verdict must be about one database.
            throw failure("its DataSource leads to both " + first + " and " + reached);
        }
        if (driver.getTransactionState() != TransactionState.IDLE || !borrowed.add(driver)) {
            throw failure("its DataSource gave a connection that is in use")
                    .hint("Use a DataSource that gives each caller a connection of its own, outside any transaction.");
        }
        return BorrowedConnection.of(handle, driver, () -> borrowed.remove(driver));
    }

    private PgcmpException exhausted(Duration waited) {
        return failure("its DataSource gave no connection within " + Units.time(waited))
                .hint("If it is a pool, make it larger. If the server is just slow, raise --net-timeout.")
                .sqlState(SqlStates.TOO_MANY_CONNECTIONS);
    }

    /**
     * Drivers and pools quote their URL, password and all. So their failure is not kept as a cause, and only what the
     * server or the socket said is repeated, unless a malformed URL has made a password part of a name.
     */
    private PgcmpException withoutUrl(ExecutionException thrown) {
        StringJoiner types = new StringJoiner(", caused by ", "It threw ", ".");
        String reason = "its DataSource failed";
        String sqlState = "";
        for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) {
            types.add(cause.getClass().getName());
            if (cause instanceof SQLException known && known.getSQLState() != null) {
                sqlState = known.getSQLState();
            }
            if (cause instanceof PSQLException known && known.getServerErrorMessage() != null) {
                reason = String.valueOf(known.getServerErrorMessage().getMessage());
            } else if (cause instanceof SocketException) {
                reason = String.valueOf(cause.getMessage());
            }
        }
        return failure(reason.matches("(?s).*\"[^\"]*[=:][^\"]*\".*") ? "the server refused the login" : reason)
                .detail(types.toString())
                .sqlState(sqlState);
    }

    private PgcmpException failure(String reason) {
        return new PgcmpException("could not connect to " + side + ": " + reason);
    }

    @Override
    public String toString() {
        String reached = database.get();
        return reached != null ? reached : "a DataSource";
    }
}
