package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.function.Supplier;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.util.HostSpec;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** One attempt to log in by one route. */
final class LoginAttempt {
    static final String UNREACHABLE = "08001";
    static final String REJECTED = "08004";
    private static final String TLS_FAILED = "08006";
    private static final String WRONG_PASSWORD = "28P01";
    private static final String INVALID_SETTING = "22023";

    final SocketOpener sockets;
    private final ConnectionSettings settings;
    private final Supplier<TlsContext> tls;
    private final LoginRoute route;
    private volatile @Nullable SSLSocket secured;
    private volatile String passwordFromFile = "";

    LoginAttempt(ConnectionSettings settings, Supplier<TlsContext> tls, LoginRoute route) {
        this.settings = settings;
        this.tls = tls;
        this.route = route;
        sockets = new SocketOpener(settings, route);
    }

    Connection open() {
        boolean sendsZone = !LoginZone.isInstalled();
        try {
            Connection connection = ConnectTimeout.run(settings, this::logIn);
            sockets.loggedIn();
            return connection;
        } catch (PgcmpException e) {
            sockets.abandon(e);
            if (sendsZone && e.sqlState().equals(INVALID_SETTING)) {
                LoginZone.install();
                return new LoginAttempt(settings, tls, route).open();
            }
            throw e;
        }
    }

    /** Another route to the same address that may get past this failure, if there is one. */
    @Nullable
    LoginRoute retry(PgcmpException failure) {
        if (failure.sqlState().equals(TLS_FAILED)
                && secured != null
                && settings.is(ConnectionKeyword.SSLMODE, "prefer")) {
            return new LoginRoute(route.host(), route.address(), route.wanted(), true, route.trimmed());
        }
        // Blanks at the end of the line belong to the password, as in libpq, but are more often a slip.
        if (failure.sqlState().equals(WRONG_PASSWORD) && !passwordFromFile.equals(passwordFromFile.stripTrailing())) {
            return new LoginRoute(route.host(), route.address(), route.wanted(), route.plain(), true);
        }
        return null;
    }

    private Connection logIn() {
        if (route.host().isSocket() && settings.is(ConnectionKeyword.GSSENCMODE, "require")) {
            throw new PgcmpException("gssencmode=require does not work over a Unix socket");
        }
        Properties properties = DriverHooks.properties(settings, route, this);
        HostSpec[] server = {new HostSpec(route.host().label(), route.host().port())};
        try {
            // Straight to the class: DriverManager is slow to start, and the driver's URL parser logs passwords.
            Connection connection = new PgConnection(server, properties, "jdbc:postgresql://" + route.host() + "/");
            PgcmpException unmet = unmetRequirement(connection);
            if (unmet != null) {
                connection.close();
                throw unmet;
            }
            return connection;
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    private @Nullable PgcmpException unmetRequirement(Connection connection) throws SQLException {
        SSLSocket socket = secured;
        if (settings.is(ConnectionKeyword.SSLCERTMODE, "require")
                && (socket == null || socket.isClosed() || socket.getSession().getLocalCertificates() == null)) {
            return new PgcmpException("the server let us in without a client certificate, but sslcertmode=require");
        }
        if (!route.wanted().equals("any") && !isWanted(connection)) {
            return new PgcmpException("the server is not " + route.wanted() + ", which target_session_attrs asks for")
                    .sqlState(UNREACHABLE);
        }
        return null;
    }

    private boolean isWanted(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')")) {
            row.next();
            return route.wanted().equals(row.getBoolean(1) ? "standby" : "primary")
                    || route.wanted().equals(row.getBoolean(2) ? "read-only" : "read-write");
        }
    }

    Socket secure(Socket plain, String host, int port) throws IOException {
        SSLSocket socket = tls.get().wrap(plain, host, port);
        secured = socket;
        return socket;
    }

    /** Empty if there is none. The file is read only when a server asks. */
    String password() {
        if (settings.has(ConnectionKeyword.PASSWORD)) {
            return settings.get(ConnectionKeyword.PASSWORD);
        }
        String found = PasswordFile.find(
                passwordFile(),
                route.host(),
                settings.get(ConnectionKeyword.DBNAME),
                settings.get(ConnectionKeyword.USER));
        passwordFromFile = route.trimmed() ? found.stripTrailing() : found;
        return passwordFromFile;
    }

    Path passwordFile() {
        return settings.file(ConnectionKeyword.PASSFILE, ".pgpass");
    }

    private PgcmpException explain(SQLException failure) {
        ServerErrorMessage server = failure instanceof PSQLException known ? known.getServerErrorMessage() : null;
        PgcmpException explained = new PgcmpException(reason(failure), failure).sqlState(failure.getSQLState());
        if (server != null) {
            explained.detail(server.getDetail()).hint(server.getHint());
        } else if (UNREACHABLE.equals(failure.getSQLState())) {
            explained.hint(
                    secured == null
                            ? "Is the server running, and listening on " + route.host() + "?"
                            : "It may have refused the client certificate; see its log.");
        }
        if (WRONG_PASSWORD.equals(failure.getSQLState()) && !passwordFromFile.isEmpty()) {
            explained.detail("The password came from file \"" + passwordFile() + "\".");
        }
        for (Throwable second : failure.getSuppressed()) {
            if (!reason(second).equals(explained.getMessage())) {
                explained.detail("A second attempt failed too: " + reason(second));
            }
        }
        return explained;
    }

    private static String reason(Throwable failure) {
        if (failure instanceof PSQLException known && known.getServerErrorMessage() != null) {
            return String.valueOf(known.getServerErrorMessage().getMessage());
        }
        if (failure instanceof SQLException known
                && UNREACHABLE.equals(known.getSQLState())
                && known.getCause() != null) {
            return reason(known.getCause());
        }
        return failure instanceof EOFException
                ? "the server closed the connection unexpectedly"
                : String.valueOf(failure.getMessage());
    }
}
