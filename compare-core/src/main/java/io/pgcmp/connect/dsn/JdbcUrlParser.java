package io.pgcmp.connect.dsn;

import static java.util.Map.entry;

import java.util.HashMap;
import java.util.Map;
import org.postgresql.PGProperty;

/** Reads a pgjdbc URL, and puts its parameters into libpq's terms. */
final class JdbcUrlParser extends UriParser {
    private static final String BOOLEAN = "true|false";

    private static final Map<String, Keyword> RENAMED = Map.ofEntries(
            entry("service", Keyword.SERVICE),
            entry("host", Keyword.HOST),
            entry("port", Keyword.PORT),
            entry("dbname", Keyword.DBNAME),
            entry("user", Keyword.USER),
            entry("password", Keyword.PASSWORD),
            entry("options", Keyword.OPTIONS),
            entry("ApplicationName", Keyword.APPLICATION_NAME),
            entry("targetServerType", Keyword.TARGET_SESSION_ATTRS),
            entry("loadBalanceHosts", Keyword.LOAD_BALANCE_HOSTS),
            entry("connectTimeout", Keyword.CONNECT_TIMEOUT),
            entry("loginTimeout", Keyword.CONNECT_TIMEOUT),
            entry("tcpKeepAlive", Keyword.KEEPALIVES),
            entry("requireAuth", Keyword.REQUIRE_AUTH),
            entry("channelBinding", Keyword.CHANNEL_BINDING),
            entry("sslmode", Keyword.SSLMODE),
            entry("sslNegotiation", Keyword.SSLNEGOTIATION),
            entry("sslrootcert", Keyword.SSLROOTCERT),
            entry("sslcert", Keyword.SSLCERT),
            entry("sslkey", Keyword.SSLKEY),
            entry("sslpassword", Keyword.SSLPASSWORD),
            entry("gssEncMode", Keyword.GSSENCMODE),
            entry("kerberosServerName", Keyword.KRBSRVNAME),
            entry("gsslib", Keyword.GSSLIB));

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
            entry("currentSchema", Keyword.TEXT),
            entry("preferQueryMode", "simple"),
            entry("socketTimeout", "0"),
            entry("autosave", "never"),
            entry("readOnly", "false"),
            entry("prepareThreshold", Keyword.NUMBER),
            entry("preparedStatementCacheQueries", Keyword.NUMBER),
            entry("cancelSignalTimeout", Keyword.NUMBER),
            entry("scramMaxIterations", Keyword.NUMBER),
            entry("tcpNoDelay", BOOLEAN),
            entry("jaasApplicationName", Keyword.TEXT),
            entry("jaasLogin", BOOLEAN),
            entry("gssUseDefaultCreds", BOOLEAN),
            entry("useSpnego", BOOLEAN));

    final Map<String, String> driverProperties = new HashMap<>();

    /** Takes what follows {@code jdbc:postgresql:}. */
    @Override
    Map<Keyword, String> parse(String text) {
        super.parse(text.startsWith("//") ? text.substring(2) : text.startsWith("/") ? text : "/" + text);
        if (!values.containsKey(Keyword.SERVICE)) {
            // A JDBC URL names the same server here as in the application that it came from, whatever PGHOST says.
            values.putIfAbsent(Keyword.HOST, "localhost");
            values.putIfAbsent(Keyword.HOSTADDR, "");
            values.putIfAbsent(Keyword.PORT, "");
        }
        return values;
    }

    @Override
    boolean parameter(String name, String value) {
        Keyword keyword = RENAMED.get(name);
        String label = "\"" + name + "\"";
        if (keyword != null) {
            values.put(keyword, keyword.check(RENAMED_VALUES.getOrDefault(name + "=" + value, value), label));
        } else if (name.equals("ssl")) {
            if (value.isEmpty() || Keyword.check(value, label, BOOLEAN).equals("true")) {
                values.putIfAbsent(Keyword.SSLMODE, "verify-full");
            }
        } else if (PGProperty.forName(name) != null) {
            String text = Keyword.OPTIONS.check(value, label);
            driverProperties.put(name, Keyword.check(text, label, PASSED_ON.getOrDefault(name, Keyword.NOTHING)));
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
