package io.pgcmp.connect.dsn;

import io.pgcmp.model.PgcmpException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.postgresql.core.AuthMethod;

/**
 * The value of every option, checked: from the connection string, else the service file, else the environment, else
 * the default. Never changed once built. Not a record, whose {@code toString} would show the password.
 */
final class Settings {
    private static final List<String> SYSTEM_DIRECTORIES =
            List.of("/etc/postgresql-common", "/etc/sysconfig/pgsql", "/etc", "/usr/local/pgsql/etc");

    private final Map<Keyword, String> values = new EnumMap<>(Keyword.class);
    private final Map<String, String> environment;

    final Map<String, String> driverProperties;
    final List<Host> hosts;

    static Settings parse(String text, Map<String, String> environment) {
        String uri = text.strip();
        if (uri.startsWith("jdbc:postgresql:")) {
            JdbcUrlParser parser = new JdbcUrlParser();
            return new Settings(parser.parse(uri.split(":", 3)[2]), parser.driverProperties, environment);
        }
        boolean isUri = uri.startsWith("postgresql://") || uri.startsWith("postgres://");
        return new Settings(
                isUri ? new UriParser().parse(uri.substring(uri.indexOf("//") + 2)) : KeyValueParser.parse(text),
                Map.of(),
                environment);
    }

    private Settings(Map<Keyword, String> typed, Map<String, String> driverProperties, Map<String, String> variables) {
        this.driverProperties = driverProperties;
        environment = Map.copyOf(variables);
        addAll(typed, "");
        addVariable(Keyword.SERVICE);
        addVariable(Keyword.SERVICEFILE);
        // An empty name, as an unset shell variable leaves it, must not lead to the default server.
        if (values.containsKey(Keyword.SERVICE)) {
            addAll(ServiceFile.find(get(Keyword.SERVICE), serviceFiles()), " in the service file");
        }
        for (Keyword keyword : Keyword.values()) {
            addVariable(keyword);
        }
        addDerivedDefaults();
        checkCombinations();
        hosts = Host.list(get(Keyword.HOST), get(Keyword.HOSTADDR), get(Keyword.PORT));
    }

    private void addAll(Map<Keyword, String> source, String place) {
        for (Map.Entry<Keyword, String> option : source.entrySet()) {
            add(option.getKey(), option.getValue(), "\"" + option.getKey() + "\"" + place);
        }
    }

    private void addVariable(Keyword keyword) {
        String value = variable(keyword.variable);
        if (!value.isEmpty()) {
            add(keyword, value, keyword.variable);
        }
    }

    private void add(Keyword keyword, String value, String label) {
        if (!values.containsKey(keyword)) {
            values.put(keyword, keyword.check(value, label));
        }
    }

    private List<Path> serviceFiles() {
        List<Path> files = new ArrayList<>(List.of(file(Keyword.SERVICEFILE, ".pg_service.conf")));
        if (has(Keyword.SERVICEFILE) && !Files.exists(files.get(0))) {
            throw new PgcmpException("service file \"" + files.get(0) + "\" not found");
        }
        String chosen = variable("PGSYSCONFDIR");
        for (String directory : chosen.isEmpty() ? SYSTEM_DIRECTORIES : List.of(chosen)) {
            files.add(Path.of(directory, "pg_service.conf"));
        }
        return files;
    }

    private void addDerivedDefaults() {
        fill(Keyword.USER, System.getProperty("user.name"));
        fill(Keyword.DBNAME, get(Keyword.USER));
        fill(Keyword.APPLICATION_NAME, get(Keyword.FALLBACK_APPLICATION_NAME));
        fill(Keyword.APPLICATION_NAME, "pgcmp");
        if (is(Keyword.SSLROOTCERT, "system")) {
            values.putIfAbsent(Keyword.SSLMODE, "verify-full");
        } else if (variable("PGREQUIRESSL").startsWith("1")) {
            values.putIfAbsent(Keyword.SSLMODE, "require");
        }
    }

    private void fill(Keyword keyword, String value) {
        if (!has(keyword)) {
            values.put(keyword, value);
        }
    }

    private void checkCombinations() {
        if (is(Keyword.SSLROOTCERT, "system") && !is(Keyword.SSLMODE, "verify-full")) {
            throw new PgcmpException("sslrootcert=system needs sslmode=verify-full");
        }
        if (is(Keyword.SSLNEGOTIATION, "direct")
                && Set.of("disable", "allow", "prefer").contains(get(Keyword.SSLMODE))) {
            throw new PgcmpException("sslnegotiation=direct needs sslmode=require or stronger");
        }
        if (is(Keyword.SSL_MIN_PROTOCOL_VERSION, "TLSv1.3") && is(Keyword.SSL_MAX_PROTOCOL_VERSION, "TLSv1.2")) {
            throw new PgcmpException("ssl_min_protocol_version is above ssl_max_protocol_version");
        }
        if (is(Keyword.GSSENCMODE, "require") && is(Keyword.SSLNEGOTIATION, "direct")) {
            throw new PgcmpException("gssencmode=require cannot be combined with sslnegotiation=direct");
        }
        if (has(Keyword.REQUIRE_AUTH) && !allowsSomeMethod(get(Keyword.REQUIRE_AUTH))) {
            throw new PgcmpException("invalid or unsupported value for \"require_auth\"")
                    .hint("List some of password, md5, gss, sspi, scram-sha-256 and none, all with \"!\" or all"
                            + " without.");
        }
    }

    private static boolean allowsSomeMethod(String list) {
        try {
            // The driver reads a list that allows nothing as no list at all.
            return AuthMethod.parseRequireAuth(list) != null;
        } catch (SQLException e) {
            return false;
        }
    }

    /** The option's value; empty if it has neither one nor a default. */
    String get(Keyword keyword) {
        return values.getOrDefault(keyword, keyword.fallback);
    }

    boolean has(Keyword keyword) {
        return !get(keyword).isEmpty();
    }

    boolean is(Keyword keyword, String value) {
        return get(keyword).equals(value);
    }

    int number(Keyword keyword) {
        return Integer.parseInt(get(keyword));
    }

    /** The file that the option names, else the usual one in the home directory. */
    Path file(Keyword keyword, String usual) {
        String home = variable("HOME");
        return has(keyword)
                ? Path.of(get(keyword))
                : Path.of(home.isEmpty() ? System.getProperty("user.home") : home, usual);
    }

    String variable(String name) {
        return environment.getOrDefault(name, "");
    }
}
