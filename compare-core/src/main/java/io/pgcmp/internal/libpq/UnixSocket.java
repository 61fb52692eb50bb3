package io.pgcmp.internal.libpq;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;

/**
 * A Unix-domain channel as the {@link Socket} that pgjdbc wants. The channel never blocks, because a blocking one has
 * no read timeout and is closed by an interrupt; so it behaves as a TCP socket does.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class UnixSocket extends Socket {
    private static final int BUFFER = 64 << 10;

    private final SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    private final Selector readable = Selector.open();
    private final Selector writable = Selector.open();
    private final ByteBuffer received = ByteBuffer.allocate(BUFFER).limit(0);
    private volatile int timeoutMillis;

    UnixSocket() throws IOException {
        super((SocketImpl) null);
    }

    /** Such a connection is made or refused at once, so the timeout has no part in it. */
    @Override
    public void connect(SocketAddress address, int timeout) throws IOException {
        channel.configureBlocking(false);
        if (!channel.connect(address) && !channel.finishConnect()) {
            throw new SocketException("Connection refused");
        }
        channel.register(readable, SelectionKey.OP_READ);
        channel.register(writable, SelectionKey.OP_WRITE);
    }

    /** The operating-system user that runs the server. */
    String peer() throws IOException {
        return channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
    }

    @Override
    public InputStream getInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return fill() ? received.get() & 0xff : -1;
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                if (length > 0 && !fill()) {
                    return -1;
                }
                int count = Math.min(length, received.remaining());
                received.get(target, offset, count);
                return count;
            }

            @Override
            public int available() {
                return received.remaining();
            }
        };
    }

    /** Waits for something to read; returns false at the end of the stream. */
    private boolean fill() throws IOException {
        if (received.hasRemaining()) {
            return true;
        }
        int timeout = timeoutMillis;
        long start = System.nanoTime();
        received.clear();
        try {
            while (channel.read(received) == 0) {
                long left = timeout - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
                if (timeout > 0 && left <= 0) {
                    throw new SocketTimeoutException("Read timed out");
                }
                await(readable, timeout > 0 ? left : 0);
            }
        } finally {
            received.flip();
        }
        return received.hasRemaining();
    }

    @Override
    public OutputStream getOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value});
            }

            @Override
            public void write(byte[] source, int offset, int length) throws IOException {
                try {
                    send(source, offset, length);
                } catch (IOException e) {
                    if (isClosed()) {
                        throw e;
                    }
                    // The server has hung up. Leave it to the next read to fail, as over TCP: it gets the reason.
                    channel.shutdownOutput();
                }
            }
        };
    }

    private void send(byte[] source, int offset, int length) throws IOException {
        int sent = 0;
        while (sent < length) {
            // In pieces, because the channel first copies all that it is given to native memory.
            int count = channel.write(ByteBuffer.wrap(source, offset + sent, Math.min(BUFFER, length - sent)));
            if (count == 0) {
                await(writable, 0);
            }
            sent += count;
        }
    }

    private static void await(Selector selector, long millis) throws IOException {
        // A selector does not wait while the interrupt flag is set.
        boolean interrupted = Thread.interrupted();
        try {
            selector.select(key -> {}, millis);
        } catch (ClosedSelectorException | CancelledKeyException e) {
            throw new IOException("Socket closed", e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Closing the selectors wakes whoever waits. */
    @Override
    public void close() throws IOException {
        try (readable;
                writable) {
            channel.close();
        }
    }

    @Override
    public boolean isClosed() {
        return !channel.isOpen();
    }

    @Override
    public boolean isConnected() {
        return channel.isConnected();
    }

    @Override
    public void setSoTimeout(int timeout) {
        timeoutMillis = timeout;
    }

    @Override
    public int getSoTimeout() {
        return timeoutMillis;
    }

    @Override
    public int getSendBufferSize() {
        return BUFFER;
    }

    @Override
    public int getReceiveBufferSize() {
        return BUFFER;
    }

    @Override
    public void setTcpNoDelay(boolean on) {}

    @Override
    public void setKeepAlive(boolean on) {}
}
