package io.pgcmp.internal.io;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A lock between processes that ends with its holder, however that ends. */
public final class LockFile {
    /** Closing any channel on a file drops the process's lock on it, so a second one must not even be opened. */
    private static final Map<Path, FileChannel> HELD = new HashMap<>();

    private LockFile() {}

    /** Makes the file, and its directory private to its owner, if need be. Empty if someone else holds the lock. */
    public static synchronized Optional<FileChannel> take(Path file) {
        try {
            Path directory = requireNonNull(file.toAbsolutePath().getParent());
            AtomicFile.createPrivateDirectory(directory);
            Path real = directory.toRealPath().resolve(file.getFileName());
            if (HELD.containsKey(real)) {
                return Optional.empty();
            }
            FileChannel channel = FileChannel.open(real, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                channel.close();
                return Optional.empty();
            }
            HELD.put(real, channel);
            return Optional.of(channel);
        } catch (IOException e) {
            throw PgcmpException.io("lock \"" + file + "\"", e);
        }
    }

    public static synchronized void release(FileChannel lock) {
        HELD.values().remove(lock);
        try {
            lock.close();
        } catch (IOException e) {
            throw PgcmpException.io("release a lock file", e);
        }
    }
}
