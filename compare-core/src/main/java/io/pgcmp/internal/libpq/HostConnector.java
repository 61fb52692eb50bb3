package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.net.SocketAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Tries the hosts and their addresses as libpq does, then keeps to the first that it reached: a snapshot means nothing
 * on another server. Thread-safe.
 */
final class HostConnector {
    private static final String STARTING_OR_STOPPING = "57P03";

    private final ConnectionSettings settings;
    private final AtomicReference<@Nullable LoginRoute> reached = new AtomicReference<>();
    private @Nullable TlsContext tls;

    HostConnector(ConnectionSettings settings) {
        this.settings = settings;
    }

    Connection open() {
        LoginRoute known = reached.get();
        return known == null ? search() : new LoginAttempt(settings, this::tls, known).open();
    }

    private Connection search() {
        String target = settings.get(ConnectionKeyword.TARGET_SESSION_ATTRS);
        List<HostEntry> hosts = inOrder(settings.hosts);
        Map<HostEntry, PgcmpException> failures = new LinkedHashMap<>();
        for (String wanted : target.equals("prefer-standby") ? List.of("standby", "any") : List.of(target)) {
            for (HostEntry host : hosts) {
                try {
                    return search(host, wanted);
                } catch (PgcmpException e) {
                    if (!allowsNext(e) || (hosts.size() == 1 && !wanted.equals("standby"))) {
                        throw e;
                    }
                    failures.put(host, e);
                }
            }
        }
        StringJoiner reasons = new StringJoiner("; ");
        failures.forEach((host, failure) -> reasons.add(host + ": " + failure.getMessage()));
        throw new PgcmpException(reasons.toString()).sqlState(LoginAttempt.UNREACHABLE);
    }

    private Connection search(HostEntry host, String wanted) {
        List<SocketAddress> addresses = inOrder(ConnectTimeout.run(settings, host::resolve));
        for (int i = 0; ; i++) {
            try {
                // As in libpq, sslmode does not apply to Unix sockets.
                return attempt(new LoginRoute(host, addresses.get(i), wanted, host.isSocket(), false));
            } catch (PgcmpException e) {
                if (!allowsNext(e) || i == addresses.size() - 1) {
                    throw e;
                }
            }
        }
    }

    /** A server that refuses the login ends the search; one that is down, or of the wrong kind, does not. */
    private static boolean allowsNext(PgcmpException failure) {
        return failure.sqlState().equals(LoginAttempt.UNREACHABLE)
                || failure.sqlState().equals(STARTING_OR_STOPPING);
    }

    private Connection attempt(LoginRoute route) {
        LoginAttempt login = new LoginAttempt(settings, this::tls, route);
        Connection connection;
        try {
            connection = login.open();
        } catch (PgcmpException first) {
            LoginRoute retry = login.retry(first);
            if (retry == null) {
                throw first;
            }
            try {
                return attempt(retry);
            } catch (PgcmpException second) {
                throw second.getMessage().equals(first.getMessage())
                        ? second
                        : second.detail("An earlier attempt failed too: " + first.getMessage());
            }
        }
        return keep(route, connection);
    }

    /** Of several threads that search at once, the first to arrive chooses for all. */
    private Connection keep(LoginRoute route, Connection connection) {
        LoginRoute chosen = reached.compareAndExchange(null, route);
        if (chosen == null || chosen.address().equals(route.address())) {
            return connection;
        }
        try {
            connection.close();
        } catch (SQLException e) {
            throw PgcmpException.of(e);
        }
        return open();
    }

    private <T> List<T> inOrder(List<T> candidates) {
        List<T> order = new ArrayList<>(candidates);
        if (settings.is(ConnectionKeyword.LOAD_BALANCE_HOSTS, "random")) {
            Collections.shuffle(order);
        }
        return order;
    }

    private synchronized TlsContext tls() {
        if (tls == null) {
            tls = new TlsContext(settings);
        }
        return tls;
    }
}
