package io.pgcmp.internal.recheck;

import java.nio.ByteOrder;
import net.openhft.hashing.Access;

/**
 * Reads an array for xxHash. The library's own way is {@code sun.misc.Unsafe}, of which Java warns on standard error
 * from version 24 on.
 */
public final class ByteArrayAccess extends Access<byte[]> {
    public static final ByteArrayAccess INSTANCE = new ByteArrayAccess();

    private ByteArrayAccess() {}

    @Override
    public int getInt(byte[] bytes, long offset) {
        int at = (int) offset;
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16 | bytes[at + 3] << 24;
    }

    @Override
    public int getByte(byte[] bytes, long offset) {
        return bytes[(int) offset];
    }

    @Override
    public ByteOrder byteOrder(byte[] bytes) {
        return ByteOrder.LITTLE_ENDIAN;
    }

    @Override
    protected Access<byte[]> reverseAccess() {
        throw new UnsupportedOperationException("xxHash reads little-endian");
    }
}
