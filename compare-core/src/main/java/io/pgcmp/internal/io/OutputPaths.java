package io.pgcmp.internal.io;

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

    /** Adds an output, and returns the error message if its file has another owner. */
    public Optional<String> claim(Path output, String owner) {
        Path file = OutputTarget.resolve(output);
        if (file.equals(OutputTarget.DEV_NULL)) {
            return Optional.empty();
        }
        return inode(file)
                .map(owners::get)
                .or(() -> Optional.ofNullable(owners.putIfAbsent(file, owner)))
                .filter(first -> !first.equals(owner))
                .map(first -> owner + " would overwrite " + first);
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
