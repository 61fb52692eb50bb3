package io.pgcmp.spool;

import io.pgcmp.model.Texts;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the items of a {@link Spool} into bytes and back. The bytes never outlive the process. */
public interface Codec<T> {
    void write(T item, Bytes out);

    T read(ByteBuffer in);

    /** A buffer that grows. */
    final class Bytes {
        ByteBuffer buffer = ByteBuffer.allocate(0);

        public Bytes putLong(long value) {
            reserve(8).putLong(value);
            return this;
        }

        /** The count, every length, then every value. */
        public Bytes putTexts(@Nullable List<? extends @Nullable String> values) {
            if (values == null) {
                reserve(4).putInt(-1);
                return this;
            }
            Texts texts = Texts.of(values);
            ByteBuffer out = reserve(4 + 4 * texts.size()).putInt(texts.size());
            int total = 0;
            for (int i = 0; i < texts.size(); i++) {
                out.putInt(texts.length(i));
                total += Math.max(0, texts.length(i));
            }
            out = reserve(total);
            for (int i = 0; i < texts.size(); i++) {
                out.put(texts.bytes(), texts.start(i), Math.max(0, texts.length(i)));
            }

            return this;
        }

        ByteBuffer reserve(int length) {
            if (buffer.remaining() < length) {
                int needed = Math.addExact(buffer.position(), length);
                buffer = ByteBuffer.allocate(needed + Math.min(needed + 256, 1 << 20))
                        .put(buffer.flip());
            }
            return buffer;
        }
    }

    /** Reads what {@link Bytes#putTexts} wrote. */
    static @Nullable Texts getTexts(ByteBuffer in) {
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
        byte[] bytes = new byte[total];
        in.get(bytes);
        return new Texts(bytes, spans, count);
    }
}
