package io.pgcmp.internal.libpq;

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
final class ConnectionSettings {
    private static final List<String> SYSTEM_DIRECTORIES =
            List.of("/etc/postgresql-common", "/etc/sysconfig/pgsql", "/etc", "/usr/local/pgsql/etc");

    private final Map<ConnectionKeyword, String> values = new EnumMap<>(ConnectionKeyword.class);
    private final Map<String, String> environment;

    final Map<String, String> driverProperties;
    final List<HostEntry> hosts;

    static ConnectionSettings parse(String text, Map<String, String> environment) {
        String uri = text.strip();
        if (uri.startsWith("jdbc:postgresql:")) {
            JdbcUrlParser parser = new JdbcUrlParser();
            return new ConnectionSettings(parser.parse(uri.split(":", 3)[2]), parser.driverProperties, environment);
        }
        if (uri.startsWith("postgresql://") || uri.startsWith("postgres://")) {
            return new ConnectionSettings(new UriParser().parse(uri.split("//", 2)[1]), Map.of(), environment);
        }
        OtherEngine.refuse(uri);
        return new ConnectionSettings(KeyValueParser.parse(text), Map.of(), environment);
    }

    private ConnectionSettings(
            Map<ConnectionKeyword, String> typed, Map<String, String> driverProperties, Map<String, String> variables) {
        this.driverProperties = driverProperties;
        environment = Map.copyOf(variables);
        addAll(typed, "");
        addVariable(ConnectionKeyword.SERVICE);
        addVariable(ConnectionKeyword.SERVICEFILE);
        // An empty name, as an unset shell variable leaves it, must not lead to the default server.
        if (values.containsKey(ConnectionKeyword.SERVICE)) {
            addAll(ServiceFile.find(get(ConnectionKeyword.SERVICE), serviceFiles()), " in the service file");
        }
        for (ConnectionKeyword keyword : ConnectionKeyword.values()) {
            addVariable(keyword);
        }
        addDerivedDefaults();
        checkCombinations();
        hosts = HostEntry.list(
                get(ConnectionKeyword.HOST), get(ConnectionKeyword.HOSTADDR), get(ConnectionKeyword.PORT));
    }

    private void addAll(Map<ConnectionKeyword, String> source, String place) {
        for (Map.Entry<ConnectionKeyword, String> option : source.entrySet()) {
            add(option.getKey(), option.getValue(), "\"" + option.getKey() + "\"" + place);
        }
    }

    private void addVariable(ConnectionKeyword keyword) {
        String value = variable(keyword.variable);
        if (!value.isEmpty()) {
            add(keyword, value, keyword.variable);
        }
    }

    private void add(ConnectionKeyword keyword, String value, String label) {
        if (!values.containsKey(keyword)) {
            values.put(keyword, keyword.check(value, label));
        }
    }

    private List<Path> serviceFiles() {
        List<Path> files = new ArrayList<>(List.of(file(ConnectionKeyword.SERVICEFILE, ".pg_service.conf")));
        if (has(ConnectionKeyword.SERVICEFILE) && !Files.exists(files.get(0))) {
            throw new PgcmpException("service file \"" + files.get(0) + "\" not found");
        }
        String chosen = variable("PGSYSCONFDIR");
        for (String directory : chosen.isEmpty() ? SYSTEM_DIRECTORIES : List.of(chosen)) {
            files.add(Path.of(directory, "pg_service.conf"));
        }
        return files;
    }

    private void addDerivedDefaults() {
        fill(ConnectionKeyword.USER, System.getProperty("user.name"));
        fill(ConnectionKeyword.DBNAME, get(ConnectionKeyword.USER));
        fill(ConnectionKeyword.APPLICATION_NAME, get(ConnectionKeyword.FALLBACK_APPLICATION_NAME));
        fill(ConnectionKeyword.APPLICATION_NAME, "pgcmp");
        if (is(ConnectionKeyword.SSLROOTCERT, "system")) {
            values.putIfAbsent(ConnectionKeyword.SSLMODE, "verify-full");
        } else if (variable("PGREQUIRESSL").startsWith("1")) {
            values.putIfAbsent(ConnectionKeyword.SSLMODE, "require");
        }
    }

    private void fill(ConnectionKeyword keyword, String value) {
        if (!has(keyword)) {
            values.put(keyword, value);
        }
    }

    private void checkCombinations() {
        if (is(ConnectionKeyword.SSLROOTCERT, "system") && !is(ConnectionKeyword.SSLMODE, "verify-full")) {
            throw new PgcmpException("sslrootcert=system needs sslmode=verify-full");
        }
        if (is(ConnectionKeyword.SSLNEGOTIATION, "direct")
                && Set.of("disable", "allow", "prefer").contains(get(ConnectionKeyword.SSLMODE))) {
            throw new PgcmpException("sslnegotiation=direct needs sslmode=require or stronger");
        }
        if (is(ConnectionKeyword.SSL_MIN_PROTOCOL_VERSION, "TLSv1.3")
                && is(ConnectionKeyword.SSL_MAX_PROTOCOL_VERSION, "TLSv1.2")) {
            throw new PgcmpException("ssl_min_protocol_version is above ssl_max_protocol_version");
        }
        if (is(ConnectionKeyword.GSSENCMODE, "require") && is(ConnectionKeyword.SSLNEGOTIATION, "direct")) {
            throw new PgcmpException("gssencmode=require cannot be combined with sslnegotiation=direct");
        }
        if (has(ConnectionKeyword.REQUIRE_AUTH) && !allowsSomeMethod(get(ConnectionKeyword.REQUIRE_AUTH))) {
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
    String get(ConnectionKeyword keyword) {
        return values.getOrDefault(keyword, keyword.fallback);
    }

    boolean has(ConnectionKeyword keyword) {
        return !get(keyword).isEmpty();
    }

    boolean is(ConnectionKeyword keyword, String value) {
        return get(keyword).equals(value);
    }

    int number(ConnectionKeyword keyword) {
        return Integer.parseInt(get(keyword));
    }

    /** The file that the option names, else the usual one in the home directory. */
    Path file(ConnectionKeyword keyword, String usual) {
        String home = variable("HOME");
        return has(keyword)
                ? Path.of(get(keyword))
                : Path.of(home.isEmpty() ? System.getProperty("user.home") : home, usual);
    }

    String variable(String name) {
        return environment.getOrDefault(name, "");
    }
}
