package io.pgcmp.spool;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file that is private to its owner and has no name once it is open, so that not even {@code kill -9}
 * leaves it behind. It is made on the first write. Thread-safe.
 */
public final class Scratch implements AutoCloseable {
    /** Where some bytes lie in the file. */
    record Extent(long position, int length) {}

    private @Nullable FileChannel file;
    private long end;

    synchronized Extent append(ByteBuffer bytes) {
        Extent extent = new Extent(end, bytes.remaining());
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("pgcmp", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            while (bytes.hasRemaining()) {
                end += file.write(bytes, end);
            }
            return extent;
        } catch (IOException e) {
            throw PgcmpException.io("write a temporary file in " + System.getProperty("java.io.tmpdir"), e)
                    .hint("Set TMPDIR to a directory with more room.");
        }
    }

    synchronized ByteBuffer read(Extent extent) {
        ByteBuffer bytes = ByteBuffer.allocate(extent.length);
        try {
            while (bytes.hasRemaining()) {
                if (requireNonNull(file).read(bytes, extent.position + bytes.position()) < 0) {
                    throw new java.io.EOFException("it is cut short");
                }
            }
            return bytes.flip();
        } catch (IOException e) {
            throw PgcmpException.io("read a temporary file", e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw PgcmpException.io("close a temporary file", e);
        }
    }
}
