package io.pgcmp.internal.io;

import io.pgcmp.internal.text.TextTuple;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the items of a {@link Spool} into bytes and back. The bytes never outlive the process. */
public interface SpoolCodec<T> {
    void write(T item, Bytes out);

    T read(ByteBuffer in);

    /** A buffer that grows. It only refers to a long value, and does not copy it. */
    final class Bytes {
        private final List<ByteBuffer> earlier = new ArrayList<>();
        private int earlierBytes;
        private ByteBuffer buffer = ByteBuffer.allocate(0);

        public Bytes putLong(long value) {
            reserve(8).putLong(value);
            return this;
        }

        public Bytes putBytes(byte[] bytes) {
            reserve(4 + bytes.length).putInt(bytes.length).put(bytes);
            return this;
        }

        /** The count, every length, then every value. */
        public Bytes putTexts(@Nullable List<? extends @Nullable String> values) {
            if (values == null) {
                reserve(4).putInt(-1);
                return this;
            }
            TextTuple texts = TextTuple.of(values);
            ByteBuffer out = reserve(4 + 4 * texts.size()).putInt(texts.size());
            for (int i = 0; i < texts.size(); i++) {
                out.putInt(texts.length(i));
            }
            for (int i = 0; i < texts.size(); i++) {
                put(texts.bytes(), texts.start(i), Math.max(0, texts.length(i)));
            }
            return this;
        }

        void put(byte[] bytes, int start, int length) {
            if (length <= TextTuple.MAX_PIECE_BYTES) {
                reserve(length).put(bytes, start, length);
                return;
            }
            earlierBytes = Math.addExact(size(), length);
            earlier.add(buffer.flip());
            earlier.add(ByteBuffer.wrap(bytes, start, length));
            buffer = ByteBuffer.allocate(0);
        }

        int size() {
            return Math.addExact(earlierBytes, buffer.position());
        }

        /** Empties the buffer, which is kept unless a huge item has blown it up. */
        public TempFile.Extent moveTo(TempFile tempFile) {
            earlier.add(buffer.flip());
            TempFile.Extent extent = tempFile.append(earlier);
            earlier.clear();
            earlierBytes = 0;
            buffer = buffer.capacity() > 1 << 20 ? ByteBuffer.allocate(0) : buffer.clear();
            return extent;
        }

        private ByteBuffer reserve(int length) {
            if (buffer.remaining() < length) {
                int needed = Math.addExact(buffer.position(), length);
                buffer = ByteBuffer.allocate(needed + Math.min(needed + 256, 1 << 20))
                        .put(buffer.flip());
            }
            return buffer;
        }
    }

    /** Reads what {@link Bytes#putBytes} wrote. */
    static byte[] getBytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }

    /** Reads what {@link Bytes#putTexts} wrote. Long values share the buffer's array. */
    static @Nullable TextTuple getTexts(ByteBuffer in) {
        int count = in.getInt();
        if (count < 0) {
            return null;
        }
        int[] spans = new int[2 * count];
        int total = 0;
        for (int i = 0; i < count; i++) {
            spans[2 * i] = total;
            spans[2 * i + 1] = in.getInt();
            total += Math.max(0, spans[2 * i + 1]);
        }
        if (total > TextTuple.MAX_PIECE_BYTES) {
            for (int i = 0; i < count; i++) {
                spans[2 * i] += in.arrayOffset() + in.position();
            }
            in.position(in.position() + total);
            return new TextTuple(in.array(), spans, count);
        }
        byte[] bytes = new byte[total];
        in.get(bytes);
        return new TextTuple(bytes, spans, count);
    }
}
