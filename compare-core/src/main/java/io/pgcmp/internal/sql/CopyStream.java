package io.pgcmp.internal.sql;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/** The rows of one {@code COPY ... TO STDOUT}. Must be read to its end, or its session aborted. */
public final class CopyStream {
    private static final int BINARY_HEADER_BYTES = 19;

    private final Session session;
    private final StatementLog log;
    private final Session.Call<byte @Nullable []> read;

    CopyStream(Session session, StatementLog log, CopyOut rows) {
        this.log = log;
        this.session = session;
        read = connection -> rows.readFromCopy();
    }

    /** The next row as the server sent it, or null after the last. */
    public byte @Nullable [] next() {
        byte[] row = session.<byte @Nullable []>call(log, read);
        if (row == null) {
            log.succeeded();
        }
        return row;
    }

    /** For the binary format: hands over each row, positioned at the length of its first field. */
    public void forEachBinary(Consumer<ByteBuffer> action) {
        int header = BINARY_HEADER_BYTES;
        for (byte[] message = next(); message != null; message = next()) {
            ByteBuffer row = ByteBuffer.wrap(message, header, message.length - header);
            header = 0;
            if (row.getShort() >= 0) {
                action.accept(row);
            }
        }
    }
}
