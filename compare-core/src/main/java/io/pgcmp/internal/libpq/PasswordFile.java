package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Looks a password up in a {@code .pgpass} file. */
final class PasswordFile {
    /** A field keeps its backslashes, so that {@code \*} is no wildcard. */
    private static final String FIELD = "((?:[^:\\\\]|\\\\.?)*+)";

    private static final Pattern ENTRY = Pattern.compile("(?s)\\s*+(?!#)" + (FIELD + ":").repeat(4) + FIELD);

    private PasswordFile() {}

    /** The password on the first line that matches; empty if none does. */
    static String find(Path file, HostEntry host, String database, String user) {
        if (!Files.exists(file)) {
            return "";
        }
        requirePrivate(file);
        for (String line : UserFiles.lines(file)) {
            Matcher entry = ENTRY.matcher(line);
            if (entry.lookingAt()
                    && (matches(entry.group(1), host.label())
                            || (host.isDefaultSocket() && matches(entry.group(1), "localhost")))
                    && matches(entry.group(2), String.valueOf(host.port()))
                    && matches(entry.group(3), database)
                    && matches(entry.group(4), user)) {
                return unescape(entry.group(5));
            }
        }
        return "";
    }

    private static void requirePrivate(Path file) {
        try {
            if (!Files.isRegularFile(file)) {
                throw new IOException("it is not a plain file");
            }
            if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
                    .endsWith("------")) {
                throw new PgcmpException("password file \"" + file + "\" has group or world access")
                        .hint("Set its permissions to u=rw (0600) or less.");
            }
        } catch (IOException e) {
            throw PgcmpException.io("read password file \"" + file + "\"", e);
        }
    }

    private static boolean matches(String field, String value) {
        return field.equals("*") || unescape(field).equals(value);
    }

    private static String unescape(String field) {
        return field.replaceAll("(?s)\\\\(.)", "$1");
    }
}
