package io.pgcmp.internal.sql;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.AutoSave;
import org.postgresql.jdbc.PreferQueryMode;

/**
 * A connection from a {@code DataSource}, set up as one from a DSN is, which goes back as it came when it is closed or
 * aborted. Only the driver's modes need restoring, since every server setting is {@code SET LOCAL}.
 */
final class BorrowedConnection implements InvocationHandler {
    private record DriverModes(
            boolean autoCommit, int socketTimeout, int queryTimeout, PreferQueryMode queryMode, AutoSave autoSave) {
        void applyTo(BaseConnection driver) throws SQLException {
            driver.setAutoCommit(autoCommit);
            driver.setNetworkTimeout(Runnable::run, socketTimeout);
            driver.setQueryTimeout(queryTimeout);
            driver.getQueryExecutor().setPreferQueryMode(queryMode);
            driver.setAutosave(autoSave);
        }
    }

    private static final DriverModes OWN_MODES = new DriverModes(true, 0, 0, PreferQueryMode.SIMPLE, AutoSave.NEVER);

    private final Connection handle;
    private final BaseConnection driver;
    private final Runnable onReturn;
    private final DriverModes originalModes;
    private final AtomicBoolean returned = new AtomicBoolean();

    private BorrowedConnection(Connection handle, BaseConnection driver, Runnable onReturn) throws SQLException {
        this.handle = handle;
        this.driver = driver;
        this.onReturn = onReturn;
        originalModes = new DriverModes(
                driver.getAutoCommit(),
                driver.getNetworkTimeout(),
                driver.getQueryTimeout(),
                driver.getPreferQueryMode(),
                driver.getAutosave());
    }

    /** {@code handle} is what the {@code DataSource} gave, and {@code driver} the pgjdbc connection inside it. */
    static Connection of(Connection handle, BaseConnection driver, Runnable onReturn) throws SQLException {
        BorrowedConnection borrowed = new BorrowedConnection(handle, driver, onReturn);
        OWN_MODES.applyTo(driver);
        return (Connection) Proxy.newProxyInstance(
                BorrowedConnection.class.getClassLoader(), new Class<?>[] {Connection.class}, borrowed);
    }

    static void closeQuietly(Connection connection) {
        try {
            connection.close();
        } catch (SQLException broken) {
            // The connection is being given up anyway. A pool learns from this failure to drop it.
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        if (method.getName().equals("close") || method.getName().equals("abort")) {
            giveBack(method.getName().equals("close"));
            return null;
        }
        if (returned.get()) {
            throw new SQLException("the connection has gone back to its DataSource", SqlStates.CONNECTION_FAILURE);
        }
        try {
            return method.invoke(driver, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    /** A pool keeps counting an aborted connection as lent until its handle is closed too. */
    private void giveBack(boolean reusable) throws SQLException {
        if (returned.getAndSet(true)) {
            return;
        }
        try {
            if (reusable && driver.getTransactionState() == TransactionState.IDLE) {
                originalModes.applyTo(driver);
            } else {
                driver.abort(Runnable::run);
            }
        } finally {
            onReturn.run();
            closeQuietly(handle);
        }
    }
}
