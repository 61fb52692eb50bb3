package io.pgcmp.internal.io;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A list that is written once and then read in order, any number of times. Writing is thread-safe. */
public final class Spool<T> implements Iterable<T> {
    private static final int CHUNK_BYTES = 1 << 18;

    private final TempFile tempFile;
    private final SpoolCodec<T> codec;
    private final List<TempFile.Extent> chunks = new ArrayList<>();
    private SpoolCodec.Bytes pending = new SpoolCodec.Bytes();
    private long size;

    public Spool(TempFile tempFile, SpoolCodec<T> codec) {
        this.tempFile = tempFile;
        this.codec = codec;
    }

    public synchronized void add(T item) {
        codec.write(item, pending);
        added();
    }

    private void added() {
        size++;
        if (pending.size() >= CHUNK_BYTES) {
            write();
        }
    }

    public synchronized long size() {
        return size;
    }

    /** Moves what is still in memory to the file, and frees the buffer. */
    synchronized void flush() {
        write();
        pending = new SpoolCodec.Bytes();
    }

    /** Each chunk holds whole items. */
    private void write() {
        if (pending.size() > 0) {
            chunks.add(pending.moveTo(tempFile));
        }
    }

    @Override
    public synchronized Iterator<T> iterator() {
        flush();
        Iterator<TempFile.Extent> rest = List.copyOf(chunks).iterator();
        return new Iterator<>() {
            private ByteBuffer chunk = ByteBuffer.allocate(0);

            @Override
            public boolean hasNext() {
                return chunk.hasRemaining() || rest.hasNext();
            }

            @Override
            public T next() {
                if (!chunk.hasRemaining()) {
                    chunk = ByteBuffer.wrap(tempFile.read(rest.next()));
                }
                T item = codec.read(chunk);
                chunk = chunk.hasRemaining() ? chunk : ByteBuffer.allocate(0);
                return item;
            }
        };
    }

    /** The items, ordered by a summary of each. Only the summaries are held in memory. */
    static <T, K extends Comparable<K>> Iterable<T> sorted(
            Iterable<T> items, Function<T, K> summary, TempFile tempFile, SpoolCodec<T> codec) {
        record SortEntry<K>(K summary, int chunk, int start, int length) {}
        Spool<T> all = new Spool<>(tempFile, codec);
        List<SortEntry<K>> entries = new ArrayList<>();
        // A loop's variable would keep one huge item in memory while the next is read.
        items.iterator().forEachRemaining(item -> {
            int start = all.pending.size();
            codec.write(item, all.pending);
            entries.add(new SortEntry<>(summary.apply(item), all.chunks.size(), start, all.pending.size() - start));
            all.added();
        });
        all.flush();
        entries.sort((a, b) -> a.summary.compareTo(b.summary));
        Spool<T> sorted = new Spool<>(tempFile, codec);
        for (SortEntry<K> entry : entries) {
            long position = all.chunks.get(entry.chunk).position() + entry.start;
            sorted.pending.put(tempFile.read(new TempFile.Extent(position, entry.length)), 0, entry.length);
            sorted.added();
        }
        sorted.flush();
        return sorted;
    }

    /** Hands over the items in lists of at most {@code maxItems} items and about {@code maxBytes} bytes. */
    public static <T> void inBatches(
            Iterable<T> items, int maxItems, long maxBytes, ToLongFunction<T> bytes, Consumer<List<T>> action) {
        List<T> batch = new ArrayList<>();
        long held = 0;
        for (T item : items) {
            batch.add(item);
            held += bytes.applyAsLong(item);
            if (batch.size() >= maxItems || held >= maxBytes) {
                action.accept(batch);
                batch = new ArrayList<>();
                held = 0;
            }
        }
        if (!batch.isEmpty()) {
            action.accept(batch);
        }
    }
}
