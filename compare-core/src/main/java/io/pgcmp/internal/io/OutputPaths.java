package io.pgcmp.internal.io;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The files that a command reads and writes, so that no output overwrites another or an input. */
public final class OutputPaths {
    /** What a message calls each file, by its resolved path and, for an input, by its inode too. */
    private final Map<Object, String> owners = new HashMap<>();

    /** Adds a file that no output may overwrite. It need not exist yet. */
    public OutputPaths spare(Path input, String owner) {
        owners.put(OutputTarget.resolve(input), owner);
        inode(input).ifPresent(inode -> owners.put(inode, owner));
        return this;
    }

    /**
     * Adds an output, and returns its path.
     *
     * @throws PgcmpException if its file has another owner
     */
    public Path claim(Path output, String owner) {
        Path file = OutputTarget.resolve(output);
        String first = inode(file).map(owners::get).orElseGet(() -> owners.computeIfAbsent(file, unowned -> owner));
        if (!first.equals(owner) && !file.equals(OutputTarget.DEV_NULL)) {
            throw new PgcmpException(owner + " would overwrite " + first)
                    .hint("Give " + owner + " another file than \"" + output + "\".");
        }
        return output;
    }

    private static Optional<Object> inode(Path file) {
        try {
            return Optional.ofNullable(
                    Files.readAttributes(file, BasicFileAttributes.class).fileKey());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
