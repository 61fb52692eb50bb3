package io.pgcmp.internal.repair.journal;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.repair.RepairGuard;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Run;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A journal that is being written. It is new, private to its owner, and on disk after every call. Thread-safe. */
public final class JournalWriter implements AutoCloseable {
    private final Path path;
    private final FileChannel file;
    private boolean kept;
    private @Nullable PgcmpException broken;

    private JournalWriter(Path path, FileChannel file) {
        this.path = path;
        this.file = file;
    }

    public static Path defaultName() {
        return Path.of(DateTimeFormatter.ofPattern("'pgcmp-'uuuuMMdd'T'HHmmss.SSS'Z.journal'", Locale.ROOT)
                .format(Instant.now().atOffset(ZoneOffset.UTC)));
    }

    public static JournalWriter create(Path path, Run run, Pair<ServerFacts> servers) {
        JournalWriter journal = new JournalWriter(path, open(path));
        try (FileChannel directory =
                FileChannel.open(requireNonNull(path.toAbsolutePath().getParent()))) {
            journal.write(new JournalFormat.Header(
                    JournalFormat.NAME,
                    JournalFormat.VERSION,
                    run.started().toString(),
                    run.servers().side2().dsn(),
                    servers.side2().identity(),
                    servers.side2().instance(),
                    RepairGuard.areTwins(servers)));
            directory.force(true);
            return journal;
        } catch (IOException e) {
            journal.close();
            throw failure(path, e);
        }
    }

    private static FileChannel open(Path path) {
        try {
            return FileChannel.open(
                    path,
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (FileAlreadyExistsException e) {
            throw new PgcmpException("journal \"" + path + "\" already exists", e)
                    .hint("A journal is never overwritten. Give --journal a new name.");
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    /** Once a write has failed, every later one does: a torn record is harmless only at the end. */
    public synchronized void append(JournalFormat.Batch batch) {
        if (broken != null) {
            throw broken;
        }
        try {
            kept = true;
            write(batch);
        } catch (IOException | RuntimeException | Error e) {
            broken = e instanceof IOException cause ? failure(path, cause) : PgcmpException.of(e);
            throw broken;
        }
    }

    private void write(Object record) throws IOException {
        JournalFormat.append(file, record);
        file.force(false);
    }

    /** Keeps the file even if nothing was written to side 2. */
    public synchronized void keep() {
        kept = true;
    }

    public synchronized boolean isKept() {
        return kept;
    }

    @Override
    public synchronized void close() {
        try {
            file.close();
            if (!kept) {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    private static PgcmpException failure(Path path, IOException cause) {
        return PgcmpException.io("write journal \"" + path + "\"", cause);
    }
}
