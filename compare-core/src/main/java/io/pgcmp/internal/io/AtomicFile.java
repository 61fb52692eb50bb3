package io.pgcmp.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgcmp.model.PgcmpException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file that is private to its owner and appears whole or not at all. */
public final class AtomicFile {
    /** What goes into a file. The stream is buffered; leave it open. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** A departure from the default. */
    public enum Flag {
        /** The file and its name are on disk when the call returns. */
        DURABLE,
        /** Any user may read the file. */
        PUBLIC
    }

    /** Stands near the start of every repair's journal. */
    private static final String JOURNAL_MARK = "{\"format\":\"pgcmp journal\"";

    /** Java remembers each name that it is to delete on exit, so a file that is replaced again and again reuses one. */
    private static final ThreadLocal<Long> NAME_SALT =
            ThreadLocal.withInitial(() -> ThreadLocalRandom.current().nextLong());

    private AtomicFile() {}

    /**
     * Creates or replaces a regular file, or the one that a symbolic link leads to. A journal is never replaced.
     *
     * @throws PgcmpException if that fails; the file is then as it was
     */
    public static void write(Path path, Content content, Flag... flags) {
        try {
            Path file = resolve(path);
            if (isSpecial(file)) {
                throw new FileSystemException(path.toString(), null, "it is not a regular file");
            }
            replace(file, content, List.of(flags));
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    /** Whether a file's name is that of one which a killed write left behind. */
    public static boolean isTemporary(String name) {
        return name.matches("\\.pgcmp-[0-9a-f]+\\.tmp");
    }

    static PgcmpException failure(Path path, IOException cause) {
        return PgcmpException.io(
                path.toString().equals("-") ? "write to standard output" : "write \"" + path + "\"", cause);
    }

    /** Follows symbolic links, also to a file that does not exist yet, but not past a file descriptor. */
    static Path resolve(Path path) throws IOException {
        try {
            // Lets the kernel refuse a loop, or a link that another user planted in a shared directory.
            if (Files.readAttributes(path, BasicFileAttributes.class).isDirectory()) {
                throw new FileSystemException(path.toString(), null, "it is a directory");
            }
        } catch (NoSuchFileException e) {
            // It will be created.
        }
        Path file = path.toAbsolutePath();
        Path directory = requireNonNull(file.getParent());
        if (Files.notExists(directory)) {
            throw new NoSuchFileException(path.toString(), null, "its directory does not exist");
        }
        file = directory.toRealPath().resolve(file.getFileName());
        return Files.isSymbolicLink(file) && !isDescriptor(file)
                ? resolve(file.resolveSibling(Files.readSymbolicLink(file)))
                : file;
    }

    /** Whether a resolved path is a device, a pipe or an open file descriptor. */
    static boolean isSpecial(Path file) {
        return isDescriptor(file) || (Files.exists(file) && !Files.isRegularFile(file));
    }

    static boolean isDescriptor(Path file) {
        return (file.startsWith("/proc") || file.startsWith("/dev/fd"))
                && requireNonNull(file.getParent()).endsWith("fd");
    }

    /** A journal is the only way back from a repair, so no output takes its place, whatever the command. */
    static void refuseJournal(Path file) throws IOException {
        if (Files.isRegularFile(file) && Files.size(file) > 0 && (!isDescriptor(file) || Files.isReadable(file))) {
            // A file that cannot be read is refused too: it may be another user's journal.
            try (InputStream in = Files.newInputStream(file)) {
                if (new String(in.readNBytes(64), UTF_8).contains(JOURNAL_MARK)) {
                    throw new PgcmpException("an output would overwrite \"" + file + "\", which is a repair's journal")
                            .hint("A journal is never overwritten. Name another file.");
                }
            }
        }
    }

    /** Fails where {@link #write} could not create its temporary file. */
    static void probe(Path file) throws IOException {
        Path temporary = temporaryBeside(file);
        openPrivate(temporary, StandardOpenOption.CREATE_NEW).close();
        Files.delete(temporary);
    }

    static void fill(OutputStream out, Content content) throws IOException {
        try {
            OutputStream buffered = new BufferedOutputStream(out, 1 << 16);
            content.writeTo(buffered);
            buffered.flush();
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private static void replace(Path file, Content content, List<Flag> flags) throws IOException {
        Path temporary = temporaryBeside(file);
        try {
            try (FileChannel channel = openPrivate(temporary, StandardOpenOption.CREATE_NEW)) {
                fill(Channels.newOutputStream(channel), content);
                if (flags.contains(Flag.DURABLE)) {
                    channel.force(true);
                }
            }
            if (flags.contains(Flag.PUBLIC)) {
                Files.setPosixFilePermissions(temporary, PosixFilePermissions.fromString("rw-r--r--"));
            }
            refuseJournal(file);
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
        if (flags.contains(Flag.DURABLE)) {
            try (FileChannel directory = FileChannel.open(requireNonNull(file.getParent()))) {
                directory.force(true);
            }
        }
    }

    private static Path temporaryBeside(Path file) {
        Path temporary = file.resolveSibling(".pgcmp-" + Long.toHexString(NAME_SALT.get() + file.hashCode()) + ".tmp");
        // For SIGINT and SIGTERM. It runs after the shutdown hooks, so those can still write files.
        temporary.toFile().deleteOnExit();
        return temporary;
    }

    /** Makes a directory and its parents, private to their owner, unless it exists. */
    public static void createPrivateDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory, permissions("rwx------"));
        }
    }

    private static FileAttribute<?> permissions(String text) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
    }

    public static FileChannel openPrivate(Path file, StandardOpenOption... options) throws IOException {
        return FileChannel.open(file, EnumSet.of(StandardOpenOption.WRITE, options), permissions("rw-------"));
    }
}
