package io.pgcmp.internal.io;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.PgcmpException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file that is private to its owner and has no name once it is open, so that not even {@code kill -9}
 * leaves it behind. It is made on the first write. Thread-safe.
 */
public final class TempFile implements AutoCloseable {
    /** Where some bytes lie in the file. */
    public record Extent(long position, int length) {}

    private @Nullable FileChannel file;
    private long end;

    /** Writes the parts one after the other. */
    public synchronized Extent append(List<ByteBuffer> parts) {
        long start = end;
        try {
            if (file == null) {
                // Files.createTempFile would start a SecureRandom, which is slow. CREATE_NEW follows no link.
                String name = "pgcmp"
                        + Long.toUnsignedString(ThreadLocalRandom.current().nextLong()) + ".tmp";
                file = AtomicFile.openPrivate(
                        Path.of(System.getProperty("java.io.tmpdir"), name),
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            for (ByteBuffer part : parts) {
                for (int at = part.position(); at < part.limit(); ) {
                    int written = file.write(piece(part, at), end);
                    at += written;
                    end += written;
                }
            }
            return new Extent(start, Math.toIntExact(end - start));
        } catch (IOException e) {
            throw PgcmpException.io("write a temporary file in " + System.getProperty("java.io.tmpdir"), e)
                    .hint("Set TMPDIR to a directory with more room.");
        }
    }

    public byte[] read(Extent extent) {
        byte[] bytes = new byte[extent.length];
        read(extent, bytes, 0);
        return bytes;
    }

    public synchronized void read(Extent extent, byte[] into, int start) {
        ByteBuffer bytes = ByteBuffer.wrap(into, 0, start + extent.length);
        try {
            for (int done = 0; done < extent.length; ) {
                int read = requireNonNull(file).read(piece(bytes, start + done), extent.position + done);
                if (read < 0) {
                    throw new EOFException("it is cut short");
                }
                done += read;
            }
        } catch (IOException e) {
            throw PgcmpException.io("read a temporary file", e);
        }
    }

    /** A channel copies all that it is given to native memory, and keeps that memory. */
    private static ByteBuffer piece(ByteBuffer bytes, int from) {
        return bytes.slice(from, Math.min(bytes.limit() - from, TextTuple.MAX_PIECE_BYTES));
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
