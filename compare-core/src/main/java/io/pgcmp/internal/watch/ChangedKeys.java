package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.SpoolCodec;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.text.TextTuple;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The keys of one table that wait for their check. They are a set in memory, so that a row which is written all the
 * time takes no more room than another, and move to a temporary file when they are many. One thread uses it at a time.
 */
final class ChangedKeys implements AutoCloseable {
    /** Roughly what Java spends on a key in a set, besides its text. */
    private static final int KEY_OVERHEAD_BYTES = 150;

    private static final long MAX_BATCH_BYTES = 8 << 20;
    private static final long MAX_SHARED_BYTES = 48 << 20;
    private static final long MIN_CHUNK_BYTES = 32 << 10;

    private final AtomicLong sharedBytes;
    private final TempFile file = new TempFile();
    private final List<TempFile.Extent> chunks = new ArrayList<>();
    private Set<TextTuple> recent = new LinkedHashSet<>();
    private long recentBytes;
    private long size;

    /** {@code sharedBytes} counts the memory that all tables' keys take. */
    ChangedKeys(AtomicLong sharedBytes) {
        this.sharedBytes = sharedBytes;
    }

    void add(TextTuple key) {
        if (!recent.add(key)) {
            return;
        }
        size++;
        recentBytes += bytes(key);
        long shared = sharedBytes.addAndGet(bytes(key));
        if (recentBytes > (shared > MAX_SHARED_BYTES ? MIN_CHUNK_BYTES : MAX_BATCH_BYTES)) {
            SpoolCodec.Bytes chunk = new SpoolCodec.Bytes();
            recent.forEach(chunk::putTexts);
            chunks.add(chunk.moveTo(file));
            forgetRecent();
        }
    }

    private static long bytes(TextTuple key) {
        return KEY_OVERHEAD_BYTES + 8L * key.size() + key.bytes().length;
    }

    /** A key may be counted more than once. */
    long size() {
        return size;
    }

    /** Hands over at least one batch, which may be empty. A key may be in several. The action may change them. */
    void forEachBatch(Consumer<Set<TextTuple>> action) {
        Set<TextTuple> batch = new LinkedHashSet<>(recent);
        long held = recentBytes;
        for (TempFile.Extent extent : chunks) {
            if (held >= MAX_BATCH_BYTES) {
                action.accept(batch);
                batch = new LinkedHashSet<>();
                held = 0;
            }
            for (ByteBuffer chunk = ByteBuffer.wrap(file.read(extent)); chunk.hasRemaining(); ) {
                TextTuple key = requireNonNull(SpoolCodec.getTexts(chunk));
                held += batch.add(key) ? bytes(key) : 0;
            }
        }
        action.accept(batch);
    }

    private void forgetRecent() {
        sharedBytes.addAndGet(-recentBytes);
        recent = new LinkedHashSet<>();
        recentBytes = 0;
    }

    @Override
    public void close() {
        forgetRecent();
        file.close();
    }
}
