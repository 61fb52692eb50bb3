package io.pgcmp.testdata;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection through a {@link Proxy}. Each direction reads on while earlier bytes are still travelling. */
final class Relay {
    /** The most that one direction holds, as TCP's window does: a slow reader slows the writer. */
    private static final int WINDOW = 4 << 20;

    /** Bytes on their way. An empty packet is the end of the stream. */
    private record Packet(ByteBuffer bytes, long arrival) {}

    private final Socket client;
    private final Socket server = new Socket();
    private final Supplier<@Nullable Fault> currentFault;
    private final Consumer<Relay> onClose;
    private final List<Thread> threads = new ArrayList<>();
    private boolean closed;

    Relay(Socket client, Supplier<@Nullable Fault> currentFault, Consumer<Relay> onClose) {
        this.client = client;
        this.currentFault = currentFault;
        this.onClose = onClose;
    }

    void start(int serverPort, Wire toServer, Wire toClient) {
        spawn(() -> {
            try {
                toServer.awaitRoundTrip();
                server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), serverPort));
                new Direction(client, server, toServer).start();
                new Direction(server, client, toClient).start();
            } catch (IOException e) {
                close();
            }
        });
    }

    synchronized void close() {
        closed = true;
        Unchecked.run(client::close);
        Unchecked.run(server::close);
        threads.forEach(Thread::interrupt);
        onClose.accept(this);
    }

    static Thread background(Unchecked.Action action) {
        Thread thread = new Thread(
                () -> {
                    try {
                        action.run();
                    } catch (IOException | SQLException | InterruptedException e) {
                        // This is how the proxy's threads end: their socket was closed.
                    }
                },
                "proxy");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private synchronized void spawn(Unchecked.Action action) {
        if (!closed) {
            threads.add(background(action));
        }
    }

    private final class Direction {
        private final Socket from;
        private final Socket to;
        private final Wire wire;
        private final BlockingQueue<Packet> travelling = new LinkedBlockingQueue<>();
        private final Semaphore window = new Semaphore(WINDOW);

        Direction(Socket from, Socket to, Wire wire) {
            this.from = from;
            this.to = to;
            this.wire = wire;
        }

        void start() throws IOException {
            to.setTcpNoDelay(true);
            spawn(this::send);
            spawn(this::deliver);
        }

        private void send() throws InterruptedException {
            byte[] buffer = new byte[32 << 10];
            try {
                for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                    window.acquire(length);
                    wire.awaitDeparture(post(Arrays.copyOf(buffer, length)));
                }
            } catch (IOException e) {
                // A reset ends the stream too.
            }
            post(new byte[0]);
        }

        private long post(byte[] bytes) {
            long arrival = wire.book(System.nanoTime(), bytes.length);
            travelling.add(new Packet(ByteBuffer.wrap(bytes), arrival));
            return arrival;
        }

        private void deliver() throws InterruptedException {
            try {
                for (ByteBuffer bytes = arrived(); bytes.hasRemaining(); bytes = arrived()) {
                    write(bytes);
                }
                while (admit(1) == 0) {
                    // The end counts as a byte, so that silence hides it.
                }
            } catch (IOException e) {
                // Cut.
            }
            close();
        }

        private ByteBuffer arrived() throws InterruptedException {
            Packet packet = travelling.take();
            Wire.sleepUntil(packet.arrival());
            return packet.bytes();
        }

        private void write(ByteBuffer bytes) throws IOException, InterruptedException {
            while (bytes.hasRemaining()) {
                byte[] part = new byte[admit(bytes.remaining())];
                bytes.get(part);
                wire.count(part.length);
                window.release(part.length);
                try {
                    to.getOutputStream().write(part);
                } catch (IOException e) {
                    // The receiver is gone. Its last words are still travelling, and close the relay when they arrive.
                }
            }
        }

        private int admit(int bytes) throws IOException, InterruptedException {
            Fault fault = currentFault.get();
            return fault == null ? bytes : fault.admit(bytes);
        }
    }
}
