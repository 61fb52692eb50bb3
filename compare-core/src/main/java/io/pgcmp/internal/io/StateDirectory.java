package io.pgcmp.internal.io;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The directory of {@code --state}, locked for one run. */
public final class StateDirectory implements AutoCloseable {
    public static final String CHECKPOINT = "state.properties";
    public static final String COVERAGE = "coverage.json";
    public static final String WATCH_LOCK = "watch.lock";
    private static final String LOCK = "lock";

    /** The files that a comparison or a watcher keeps under a fixed name. */
    private static final List<String> FIXED = List.of(LOCK, CHECKPOINT, COVERAGE, WATCH_LOCK);

    private final Path path;
    private final FileChannel lock;

    public StateDirectory(Path path) {
        this.path = path;
        lock = LockFile.take(path.resolve(LOCK))
                .orElseThrow(() -> new PgcmpException("another run is using state directory \"" + path + "\""));
        try {
            delete(AtomicFile::isTemporary); // What kill -9 leaves of a file that was being saved.
        } catch (PgcmpException e) {
            close();
            throw e;
        }
    }

    /** What no output may overwrite in such a directory, which need not exist yet. */
    public static List<Path> ownFiles(Path path) {
        String[] saved = path.toFile().list((directory, name) -> name.matches("(done|known)-[0-9a-f-]{32,}\\.jsonl"));
        return Stream.concat(FIXED.stream(), Stream.ofNullable(saved).flatMap(Stream::of))
                .map(path::resolve)
                .toList();
    }

    public Path resolve(String name) {
        return path.resolve(name);
    }

    public List<Path> files(Predicate<String> names) {
        try (Stream<Path> files = Files.list(path)) {
            return files.filter(each -> names.test(each.getFileName().toString()))
                    .toList();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    public void delete(Predicate<String> names) {
        try {
            for (Path each : files(names)) {
                Files.delete(each);
            }
        } catch (IOException e) {
            throw PgcmpException.io("clear state directory \"" + path + "\"", e);
        }
    }

    public PgcmpException unreadable(IOException cause) {
        return PgcmpException.io("read state directory \"" + path + "\"", cause);
    }

    public PgcmpException unknownVersion(String version) {
        return refusal("has format version " + version + ", which this pgcmp does not know");
    }

    public PgcmpException refusal(String what) {
        return new PgcmpException("state directory \"" + path + "\" " + what)
                .hint("Use another directory, or remove this one.");
    }

    @Override
    public void close() {
        LockFile.release(lock);
    }
}
