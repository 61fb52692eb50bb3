package io.pgcmp.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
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

        public Bytes putTexts(@Nullable List<? extends @Nullable String> texts) {
            reserve(4).putInt(texts == null ? -1 : texts.size());
            for (int i = 0; texts != null && i < texts.size(); i++) {
                String text = texts.get(i);
                if (text == null) {
                    reserve(4).putInt(-1);
                } else {
                    byte[] bytes = text.getBytes(UTF_8);
                    reserve(4 + bytes.length).putInt(bytes.length).put(bytes);
                }
            }
            return this;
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

    /** Reads what {@link Bytes#putTexts} wrote. */
    static @Nullable List<@Nullable String> getTexts(ByteBuffer in) {
        int count = in.getInt();
        if (count < 0) {
            return null;
        }
        List<@Nullable String> texts = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            int length = in.getInt();
            texts.add(length < 0 ? null : new String(in.array(), in.arrayOffset() + in.position(), length, UTF_8));
            in.position(in.position() + Math.max(length, 0));
        }
        return texts;
    }
}
