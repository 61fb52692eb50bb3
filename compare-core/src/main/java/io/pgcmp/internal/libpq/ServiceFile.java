package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks a service up in {@code pg_service.conf} files. */
final class ServiceFile {
    private ServiceFile() {}

    /** The options from the first of the files that defines the service. */
    static Map<ConnectionKeyword, String> find(String service, List<Path> files) {
        for (Path file : files) {
            Map<ConnectionKeyword, String> options = Files.exists(file) ? read(service, file) : null;
            if (options != null) {
                return options;
            }
        }
        throw new PgcmpException("definition of service \"" + service + "\" not found")
                .detail("Looked in " + files + ".");
    }

    private static @Nullable Map<ConnectionKeyword, String> read(String service, Path file) {
        Map<ConnectionKeyword, String> options = null;
        int number = 0;
        for (String typed : UserFiles.lines(file)) {
            number++;
            String line = typed.strip();
            if (line.startsWith("[")) {
                if (options != null) {
                    break;
                }
                options = line.startsWith("[" + service + "]") ? new EnumMap<>(ConnectionKeyword.class) : null;
            } else if (options != null && !line.isEmpty() && !line.startsWith("#")) {
                add(line, options, " in service file \"" + file + "\", line " + number);
            }
        }
        return options;
    }

    private static void add(String line, Map<ConnectionKeyword, String> options, String place) {
        String[] pair = line.split("=", 2);
        ConnectionKeyword keyword = ConnectionKeyword.named(pair[0].strip());
        if (line.startsWith("ldap")) {
            throw new PgcmpException("LDAP look-up is not supported" + place);
        }
        if (pair.length == 1 || keyword == null) {
            throw new PgcmpException((pair.length == 1 ? "missing \"=\"" : "unknown option") + place);
        }
        if (keyword == ConnectionKeyword.SERVICE || keyword == ConnectionKeyword.SERVICEFILE) {
            throw new PgcmpException("nested service" + place);
        }
        // For libpq, "password= x" starts with a space, and "password = x" is an error.
        boolean verbatim = keyword.isSecret() && pair[0].equals(keyword.toString());
        options.putIfAbsent(keyword, verbatim ? pair[1] : pair[1].strip());
    }
}
