package io.pgcmp.internal.libpq;

import static java.util.Map.entry;

import java.util.HashMap;
import java.util.Map;
import org.postgresql.PGProperty;

/** Reads a pgjdbc URL, and puts its parameters into libpq's terms. */
final class JdbcUrlParser extends UriParser {
    private static final String BOOLEAN = "true|false";

    /** Besides {@link DriverHooks#OPTIONS}. */
    private static final Map<String, ConnectionKeyword> RENAMED = Map.ofEntries(
            entry("service", ConnectionKeyword.SERVICE),
            entry("host", ConnectionKeyword.HOST),
            entry("port", ConnectionKeyword.PORT),
            entry("dbname", ConnectionKeyword.DBNAME),
            entry("password", ConnectionKeyword.PASSWORD),
            entry("targetServerType", ConnectionKeyword.TARGET_SESSION_ATTRS),
            entry("loadBalanceHosts", ConnectionKeyword.LOAD_BALANCE_HOSTS),
            entry("connectTimeout", ConnectionKeyword.CONNECT_TIMEOUT),
            entry("loginTimeout", ConnectionKeyword.CONNECT_TIMEOUT),
            entry("tcpKeepAlive", ConnectionKeyword.KEEPALIVES),
            entry("sslrootcert", ConnectionKeyword.SSLROOTCERT),
            entry("sslcert", ConnectionKeyword.SSLCERT),
            entry("sslkey", ConnectionKeyword.SSLKEY),
            entry("sslpassword", ConnectionKeyword.SSLPASSWORD));

    private static final Map<String, String> RENAMED_VALUES = Map.ofEntries(
            entry("targetServerType=primary", "read-write"),
            entry("targetServerType=master", "read-write"),
            entry("targetServerType=secondary", "read-only"),
            entry("targetServerType=slave", "read-only"),
            entry("targetServerType=preferSecondary", "prefer-standby"),
            entry("targetServerType=preferSlave", "prefer-standby"),
            entry("loadBalanceHosts=true", "random"),
            entry("loadBalanceHosts=false", "disable"),
            entry("tcpKeepAlive=true", "1"),
            entry("tcpKeepAlive=false", "0"),
            entry("gssEncMode=allow", "disable"),
            entry("gsslib=auto", ""));

    /** What the driver may be given as it is, with the values that leave our use of it intact. */
    private static final Map<String, String> PASSED_ON = Map.ofEntries(
            entry("currentSchema", ConnectionKeyword.TEXT),
            entry("preferQueryMode", "simple"),
            entry("socketTimeout", "0"),
            entry("autosave", "never"),
            entry("readOnly", "false"),
            entry("prepareThreshold", ConnectionKeyword.NUMBER),
            entry("preparedStatementCacheQueries", ConnectionKeyword.NUMBER),
            entry("cancelSignalTimeout", ConnectionKeyword.NUMBER),
            entry("scramMaxIterations", ConnectionKeyword.NUMBER),
            entry("tcpNoDelay", BOOLEAN),
            entry("jaasApplicationName", ConnectionKeyword.TEXT),
            entry("jaasLogin", BOOLEAN),
            entry("gssUseDefaultCreds", BOOLEAN),
            entry("useSpnego", BOOLEAN));

    final Map<String, String> driverProperties = new HashMap<>();

    /** Takes what follows {@code jdbc:postgresql:}. */
    @Override
    Map<ConnectionKeyword, String> parse(String text) {
        super.parse(text.startsWith("//") ? text.substring(2) : text.startsWith("/") ? text : "/" + text);
        if (!values.containsKey(ConnectionKeyword.SERVICE)) {
            // A JDBC URL names the same server here as in the application that it came from, whatever PGHOST says.
            values.putIfAbsent(ConnectionKeyword.HOST, "localhost");
            values.putIfAbsent(ConnectionKeyword.HOSTADDR, "");
            values.putIfAbsent(ConnectionKeyword.PORT, "");
        }
        return values;
    }

    @Override
    boolean parameter(String name, String value) {
        ConnectionKeyword keyword = RENAMED.getOrDefault(name, DriverHooks.OPTIONS.get(name));
        String label = "\"" + name + "\"";
        if (keyword != null) {
            values.put(keyword, keyword.check(RENAMED_VALUES.getOrDefault(name + "=" + value, value), label));
        } else if (name.equals("ssl")) {
            if (value.isEmpty()
                    || ConnectionKeyword.check(value, label, BOOLEAN).equals("true")) {
                values.putIfAbsent(ConnectionKeyword.SSLMODE, "verify-full");
            }
        } else if (PGProperty.forName(name) != null) {
            String text = ConnectionKeyword.OPTIONS.check(value, label);
            driverProperties.put(
                    name,
                    ConnectionKeyword.check(text, label, PASSED_ON.getOrDefault(name, ConnectionKeyword.NOTHING)));
        } else {
            return false;
        }
        return true;
    }

    @Override
    String namesHint() {
        return "A JDBC URL takes pgjdbc's parameter names; for libpq's, leave out \"jdbc:\".";
    }

    @Override
    String decode(String text) {
        return decodeForm(text);
    }
}
