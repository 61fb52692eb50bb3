package io.pgcmp.spool;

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

    private final Scratch scratch;
    private final Codec<T> codec;
    private final List<Scratch.Extent> chunks = new ArrayList<>();
    private Codec.Bytes pending = new Codec.Bytes();
    private long size;

    public Spool(Scratch scratch, Codec<T> codec) {
        this.scratch = scratch;
        this.codec = codec;
    }

    public synchronized void add(T item) {
        codec.write(item, pending);
        size++;
        if (pending.buffer.position() >= CHUNK_BYTES) {
            flush();
        }
    }

    public synchronized long size() {
        return size;
    }

    /** Moves what is still in memory to the file. Each chunk holds whole items. */
    synchronized void flush() {
        if (pending.buffer.position() > 0) {
            chunks.add(scratch.append(pending.buffer.flip()));
            pending = new Codec.Bytes();
        }
    }

    @Override
    public synchronized Iterator<T> iterator() {
        flush();
        Iterator<Scratch.Extent> rest = List.copyOf(chunks).iterator();
        return new Iterator<>() {
            private ByteBuffer chunk = ByteBuffer.allocate(0);

            @Override
            public boolean hasNext() {
                return chunk.hasRemaining() || rest.hasNext();
            }

            @Override
            public T next() {
                if (!chunk.hasRemaining()) {
                    chunk = scratch.read(rest.next());
                }
                return codec.read(chunk);
            }
        };
    }

    /** The same items, ordered by a summary of each. Only the summaries are held in memory. */
    <K extends Comparable<K>> Iterable<T> sorted(Function<T, K> summary) {
        record Entry<K>(K summary, Scratch.Extent extent) {}
        flush();
        List<Entry<K>> entries = new ArrayList<>();
        for (Scratch.Extent extent : chunks) {
            ByteBuffer chunk = scratch.read(extent);
            while (chunk.hasRemaining()) {
                int start = chunk.position();
                K key = summary.apply(codec.read(chunk));
                entries.add(new Entry<>(key, new Scratch.Extent(extent.position() + start, chunk.position() - start)));
            }
        }
        entries.sort((a, b) -> a.summary.compareTo(b.summary));
        Spool<T> sorted = new Spool<>(scratch, codec);
        entries.forEach(entry -> sorted.add(codec.read(scratch.read(entry.extent))));
        sorted.flush();
        return sorted;
    }

    /** Hands over the items in lists of at most {@code most} items and about {@code mostBytes} bytes. */
    public static <T> void inBatches(
            Iterable<T> items, int most, long mostBytes, ToLongFunction<T> bytes, Consumer<List<T>> action) {
        List<T> batch = new ArrayList<>();
        long held = 0;
        for (T item : items) {
            batch.add(item);
            held += bytes.applyAsLong(item);
            if (batch.size() >= most || held >= mostBytes) {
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
