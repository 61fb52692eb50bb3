package io.pgcmp.internal.io;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.DigestUtils;

/** Joins lists of differences so that each key comes from one list only. It keeps eight bytes of hash for a key. */
public final class KeySet {
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private long[] hashes = new long[0];

    /** Hands over the differences whose keys no earlier call has had, and remembers those keys. */
    public void addNew(Iterable<Difference> differences, Consumer<Difference> out) {
        LongStream.Builder added = LongStream.builder();
        for (Difference difference : differences) {
            long hash = hash(TextTuple.of(difference.key()));
            if (Arrays.binarySearch(hashes, hash) < 0) {
                out.accept(difference);
                added.add(hash);
            }
        }
        hashes =
                LongStream.concat(Arrays.stream(hashes), added.build()).sorted().toArray();
    }

    private long hash(TextTuple key) {
        for (int i = 0; i < key.size(); i++) {
            digest.update(ByteBuffer.allocate(4).putInt(key.length(i)).array());
            if (key.length(i) != TextTuple.NULL) {
                digest.update(key.bytes(), key.start(i), key.length(i));
            }
        }
        return ByteBuffer.wrap(digest.digest()).getLong();
    }
}
