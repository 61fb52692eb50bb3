package io.pgcmp.internal.libpq;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the small files that go with a connection: services, passwords, certificates and keys. */
final class UserFiles {
    private UserFiles() {}

    static byte[] bytes(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw PgcmpException.io("read \"" + file + "\"", e);
        }
    }

    static List<String> lines(Path file) {
        return new String(bytes(file), UTF_8)
                .replaceFirst("^\uFEFF", "")
                .lines()
                .toList();
    }
}
