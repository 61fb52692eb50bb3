package io.pgcmp.internal.io;

import io.pgcmp.model.PgcmpException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import org.jspecify.annotations.Nullable;

/**
 * Where a user asked for an output to go: a regular file, which is replaced whole, or {@code -}, a device or a pipe,
 * which is written in place. Every failure is a {@link PgcmpException}.
 *
 * @param file the path with its links resolved
 * @param stream null for a regular file
 */
public record OutputTarget(Path path, Path file, @Nullable OutputStream stream, boolean ownsStream)
        implements AutoCloseable {
    static final Path DEV_NULL = Path.of("/dev/null");

    private static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");

    /** Checks that the target can be written, and changes nothing. A FIFO waits here for its reader, as in a shell. */
    public static OutputTarget open(Path path, OutputStream stdout) {
        OutputTarget target = locate(path, stdout);
        target.probe();
        return target;
    }

    /** A form that is equal for all paths that lead to one file, whether or not that exists yet. */
    static Path resolve(Path path) {
        try {
            return resolveOrFail(path);
        } catch (IOException reportedWhenOpened) {
            return path.toAbsolutePath().normalize();
        }
    }

    private static Path resolveOrFail(Path path) throws IOException {
        Path file = path.toString().equals("-") ? STANDARD_OUTPUT : AtomicFile.resolve(path);
        return AtomicFile.isDescriptor(file) && file.endsWith("1") ? STANDARD_OUTPUT : file;
    }

    public static boolean isStandardOutput(Path path) {
        return resolve(path).equals(STANDARD_OUTPUT);
    }

    /** Whether a path leads to standard output, a device or a pipe. It is not opened. */
    public static boolean isInPlace(Path path) {
        Path file = resolve(path);
        return file.equals(STANDARD_OUTPUT) || (AtomicFile.isSpecial(file) && !Files.isDirectory(file));
    }

    /** Removes what an earlier run left at a path, so that it cannot pass for the output of one that fails. */
    public static void removeEarlier(Path path) {
        if (!isInPlace(path)) {
            try (OutputTarget target = locate(path, OutputStream.nullOutputStream())) {
                target.clear();
            } catch (PgcmpException e) {
                // Writing the new output will fail too, and say why.
            }
        }
    }

    public static OutputTarget locate(Path path, OutputStream stdout) {
        try {
            Path file = resolveOrFail(path);
            // Opened again by name, these two would get a file position of their own, or fail if they are sockets.
            if (file.equals(STANDARD_OUTPUT)) {
                return new OutputTarget(path, file, stdout, false);
            }
            if (AtomicFile.isDescriptor(file) && file.endsWith("2")) {
                return new OutputTarget(path, file, new FileOutputStream(FileDescriptor.err), false);
            }
            AtomicFile.refuseJournal(file);
            return new OutputTarget(path, file, AtomicFile.isSpecial(file) ? openInPlace(file) : null, true);
        } catch (IOException e) {
            throw AtomicFile.failure(path, e);
        }
    }

    private static OutputStream openInPlace(Path file) throws IOException {
        // A descriptor that the shell did not open may be one of Java's own, such as that of a jar.
        if (AtomicFile.isDescriptor(file)
                && !Files.getPosixFilePermissions(file, LinkOption.NOFOLLOW_LINKS)
                        .contains(PosixFilePermission.OWNER_WRITE)) {
            throw new IOException("it is not open for writing");
        }
        return Files.newOutputStream(file, StandardOpenOption.APPEND);
    }

    /** Writes the output. The flags apply to a regular file. */
    public void write(AtomicFile.Content content, AtomicFile.Flag... flags) {
        if (stream == null) {
            AtomicFile.write(path, content, flags);
            return;
        }
        try {
            AtomicFile.fill(stream, content);
            if (stream instanceof PrintStream silent && silent.checkError()) {
                throw new IOException("the pipe is closed or the disk is full");
            }
        } catch (IOException e) {
            throw AtomicFile.failure(path, e);
        }
    }

    /** Whether someone may read what is written at once, so that it cannot be taken back. */
    public boolean isIrrevocable() {
        return inPlace() && !file.equals(DEV_NULL);
    }

    /** Whether it is not a regular file. */
    public boolean inPlace() {
        return stream != null;
    }

    /** Checks that a regular file can be created. */
    public void probe() {
        try {
            if (stream == null) {
                AtomicFile.probe(file);
            }
        } catch (IOException e) {
            throw AtomicFile.failure(path, e);
        }
    }

    /** Removes a regular file. One that cannot be removed, as in a read-only directory, is emptied if it can be. */
    public void clear() {
        try {
            if (stream == null) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            try {
                Files.write(file, new byte[0], StandardOpenOption.TRUNCATE_EXISTING);
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw AtomicFile.failure(path, e);
        }
    }

    @Override
    public void close() {
        try {
            if (stream != null && ownsStream) {
                stream.close();
            }
        } catch (IOException e) {
            throw AtomicFile.failure(path, e);
        }
    }
}
