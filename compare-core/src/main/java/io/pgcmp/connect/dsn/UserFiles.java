package io.pgcmp.connect.dsn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the small files that go with a connection: services, passwords, certificates and keys. */
final class UserFiles {
    private static final int LIMIT = 64 << 20;

    private UserFiles() {}

    static byte[] bytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(LIMIT + 1);
            if (content.length > LIMIT) {
                throw new IOException("it is larger than 64 MB");
            }
            return content;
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
