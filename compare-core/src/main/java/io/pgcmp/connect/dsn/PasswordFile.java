package io.pgcmp.connect.dsn;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** Looks a password up in a {@code .pgpass} file. */
final class PasswordFile {
    private PasswordFile() {}

    /** The password on the first line that matches; empty if none does. */
    static String find(Path file, Host host, String database, String user) {
        if (!Files.exists(file)) {
            return "";
        }
        requirePrivate(file);
        for (String line : UserFiles.lines(file)) {
            List<String> fields = split(line.stripLeading());
            if (fields.size() >= 5
                    && !fields.get(0).startsWith("#")
                    && (matches(fields.get(0), host.label())
                            || (host.isDefaultSocket() && matches(fields.get(0), "localhost")))
                    && matches(fields.get(1), String.valueOf(host.port()))
                    && matches(fields.get(2), database)
                    && matches(fields.get(3), user)) {
                return unescape(fields.get(4));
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

    /** The fields keep their backslashes, so that {@code \*} is no wildcard. */
    private static List<String> split(String line) {
        List<String> fields = new ArrayList<>();
        int start = 0;
        for (int at = 0; at < line.length(); at += line.charAt(at) == '\\' ? 2 : 1) {
            if (line.charAt(at) == ':') {
                fields.add(line.substring(start, at));
                start = at + 1;
            }
        }
        fields.add(line.substring(start));
        return fields;
    }

    private static boolean matches(String field, String value) {
        return field.equals("*") || unescape(field).equals(value);
    }

    private static String unescape(String field) {
        return field.replaceAll("(?s)\\\\(.)", "$1");
    }
}
