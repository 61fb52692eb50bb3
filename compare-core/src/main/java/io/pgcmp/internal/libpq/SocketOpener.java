package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketOption;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Opens the sockets of one connection, its cancel requests' too, all to the same address. Thread-safe. */
final class SocketOpener {
    private static final long CANCEL_TIMEOUT_SECONDS = 10;

    private final ConnectionSettings settings;
    private final LoginRoute route;
    private @Nullable Socket latest;
    private boolean abandoned;
    private volatile boolean loggedIn;

    SocketOpener(ConnectionSettings settings, LoginRoute route) {
        this.settings = settings;
        this.route = route;
    }

    Socket open() throws IOException {
        Socket socket = route.host().isSocket() ? new UnixSocket() : new TcpSocket();
        try {
            remember(socket);
            socket.connect(route.address(), loggedIn ? (int) TimeUnit.SECONDS.toMillis(CANCEL_TIMEOUT_SECONDS) : 0);
            if (socket instanceof UnixSocket local) {
                checkPeer(local);
            } else {
                tune(socket, ExtendedSocketOptions.TCP_KEEPIDLE, ConnectionKeyword.KEEPALIVES_IDLE);
                tune(socket, ExtendedSocketOptions.TCP_KEEPINTERVAL, ConnectionKeyword.KEEPALIVES_INTERVAL);
                tune(socket, ExtendedSocketOptions.TCP_KEEPCOUNT, ConnectionKeyword.KEEPALIVES_COUNT);
            }
            return socket;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    private synchronized void remember(Socket socket) throws IOException {
        if (abandoned) {
            throw new IOException("the login was given up");
        }
        latest = socket;
    }

    private void checkPeer(UnixSocket socket) throws IOException {
        if (settings.has(ConnectionKeyword.REQUIREPEER) && !settings.is(ConnectionKeyword.REQUIREPEER, socket.peer())) {
            throw new PgcmpException("the server runs as user \"" + socket.peer() + "\", not as \"requirepeer\" says");
        }
    }

    /** Zero leaves the system's value. */
    private void tune(Socket socket, SocketOption<Integer> option, ConnectionKeyword keyword) throws IOException {
        if (settings.number(keyword) > 0) {
            socket.setOption(option, settings.number(keyword));
        }
    }

    /** From here on no {@link ConnectTimeout} watches the sockets, so they need a timeout of their own. */
    void loggedIn() {
        loggedIn = true;
    }

    /** Ends a login that may be waiting on another thread. */
    synchronized void abandon(Throwable reason) {
        abandoned = true;
        try {
            if (latest != null) {
                latest.close();
            }
        } catch (IOException e) {
            reason.addSuppressed(e);
        }
    }

    private static final class TcpSocket extends Socket {
        TcpSocket() {
            super(Proxy.NO_PROXY);
        }

        /** Closing a TLS socket waits this long for a write that is stuck, and by default for ever. */
        @Override
        public int getSoLinger() {
            return 0;
        }
    }
}
