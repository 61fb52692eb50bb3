package io.pgcmp.testdata;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The network between a client and a server, on loopback: it counts bytes, and can be slow or fail. A fault's bytes are
 * counted from the call, over both directions together. Thread-safe.
 */
public final class Proxy implements AutoCloseable {
    private final ServerSocket listener;
    private final int serverPort;
    private final Wire toServer;
    private final Wire toClient;
    private final Set<Relay> open = ConcurrentHashMap.newKeySet();
    private final Queue<Fault> forNext = new ConcurrentLinkedQueue<>();
    private final List<Fault> faults = new ArrayList<>();
    private volatile @Nullable Fault forAll;
    private int connections;

    private Proxy(Server server, Duration roundTrip, long bitsPerSecond) {
        listener = Unchecked.get(() -> new ServerSocket(Workspace.freePort(), 200, InetAddress.getLoopbackAddress()));
        serverPort = server.port();
        toServer = new Wire(roundTrip.dividedBy(2), bitsPerSecond);
        toClient = new Wire(roundTrip.dividedBy(2), bitsPerSecond);
    }

    /** As fast as it can be. */
    public static Proxy start(Server server) {
        return start(server, Duration.ZERO, Long.MAX_VALUE);
    }

    /** A long link: all connections share its rate in each direction, and opening one costs a round trip. */
    public static Proxy start(Server server, Duration roundTrip, long bitsPerSecond) {
        Proxy proxy = new Proxy(server, roundTrip, bitsPerSecond);
        Relay.background(proxy::accept);
        return proxy;
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The superuser's URI for a database of the server, through this proxy. */
    public String dsn(Database database) {
        return database.dsn("postgres", port());
    }

    public long bytesToServer() {
        return toServer.delivered();
    }

    public long bytesToClient() {
        return toClient.delivered();
    }

    /** The bytes delivered so far, in both directions. */
    public long bytes() {
        return bytesToServer() + bytesToClient();
    }

    /** How many connections clients have made so far. */
    public synchronized int connections() {
        return connections;
    }

    /** Closes every connection now, and every new one until {@link #heal}. */
    public void cut() {
        cutAfter(0);
        closeAll();
    }

    /** The same, when a byte past this many wants to cross. */
    public void cutAfter(long bytes) {
        replace(Fault.cut(bytes, this::closeAll));
    }

    /** Closes just the next connection to be made, after this many bytes of its own. Each call is for one more. */
    public void cutNext(long afterBytes) {
        forNext.add(remember(Fault.cut(afterBytes, () -> {})));
    }

    /** Leaves connections open but delivers nothing, not even their end, until {@link #heal}. */
    public void silence() {
        silenceAfter(0);
    }

    public void silenceAfter(long bytes) {
        replace(Fault.silence(bytes));
    }

    /** Silences just the next connection to be made, after this many bytes of its own. Each call is for one more. */
    public void silenceNext(long afterBytes) {
        forNext.add(remember(Fault.silence(afterBytes)));
    }

    /** Whether a fault set since the last {@link #heal} has stopped a byte. */
    public synchronized boolean struck() {
        return faults.stream().anyMatch(Fault::struck);
    }

    /** Lifts every fault. What silence held back is delivered. */
    public synchronized void heal() {
        forAll = null;
        forNext.clear();
        faults.forEach(Fault::lift);
        faults.clear();
    }

    @Override
    public synchronized void close() {
        Unchecked.run(listener::close);
        closeAll();
    }

    private synchronized Fault remember(Fault fault) {
        faults.add(fault);
        return fault;
    }

    private synchronized void replace(Fault fault) {
        Fault previous = forAll;
        forAll = remember(fault);
        if (previous != null) {
            previous.lift();
        }
    }

    private void closeAll() {
        open.forEach(Relay::close);
    }

    private void accept() throws IOException {
        while (!listener.isClosed()) {
            relay(listener.accept());
        }
    }

    private synchronized void relay(Socket client) {
        connections++;
        Fault own = forNext.poll();
        Relay relay = new Relay(client, () -> own != null && !own.lifted() ? own : forAll, open::remove);
        open.add(relay);
        if (listener.isClosed()) {
            relay.close();
        } else {
            relay.start(serverPort, toServer, toClient);
        }
    }
}
