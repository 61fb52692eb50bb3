package io.pgcmp.internal.audit.config;

import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.model.Option;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A server as the configuration names it. Its DSN is read only when it is needed, so that one server's missing
 * variable or service does not keep the others from being audited.
 *
 * @param source the DSN, or the name of the variable that holds it
 * @param connections its budget, if one is set
 */
public record ConfiguredServer(String name, String source, boolean inEnvironment, Optional<Integer> connections) {
    static ConfiguredServer read(YamlSetting server) {
        Map<String, YamlSetting> keys = server.entries(List.of("dsn", "dsn-env", "connections"));
        YamlSetting dsn = keys.get("dsn");
        YamlSetting variable = keys.get("dsn-env");
        Optional<Integer> connections =
                Optional.ofNullable(keys.get("connections")).map(setting -> setting.parse(Option.between(2, 10_000)));
        if (dsn != null && variable == null) {
            return new ConfiguredServer(server.key(), dsn.parse(ConfiguredServer::literal), false, connections);
        }
        if (dsn == null && variable != null) {
            return new ConfiguredServer(server.key(), variable.parse(ConfiguredServer::variable), true, connections);
        }
        throw server.error("server \"" + server.key() + "\" needs either \"dsn\" or \"dsn-env\"");
    }

    /** One that an audit gives by its DSN, and whose name is then that key. */
    static ConfiguredServer inline(YamlSetting dsn) {
        return new ConfiguredServer(dsn.key(), dsn.parse(ConfiguredServer::literal), false, Optional.empty());
    }

    private static String literal(String dsn) {
        if (dsn.matches("(?s)\\$\\w+|.*\\$\\{\\w+}.*")) {
            throw new IllegalArgumentException("variables are not expanded; name one under a server's \"dsn-env\"");
        }
        return dsn;
    }

    private static String variable(String name) {
        if (!name.matches("[A-Za-z_]\\w*")) {
            throw new IllegalArgumentException("expected the name of an environment variable, without $");
        }
        return name;
    }

    String dsn(Map<String, String> environment) {
        String dsn = inEnvironment ? environment.getOrDefault(source, "") : source;
        if (dsn.isBlank()) {
            throw new PgcmpException("environment variable " + source + " is not set")
                    .detail("It should hold the DSN of server \"" + name + "\".");
        }
        return dsn;
    }

    /** What the budget belongs to: the host and port, which several names may share. */
    public String address(Map<String, String> environment) {
        try {
            return Dsn.parse(dsn(environment), Side.ONE).address();
        } catch (PgcmpException reportedByItsAudits) {
            return name;
        }
    }

    /** Not the source, which may hold a password. */
    @Override
    public String toString() {
        return name;
    }
}
