package io.pgcmp.internal.libpq;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.net.Socket;
import java.util.Map;
import java.util.Properties;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.postgresql.plugin.AuthenticationPlugin;
import org.postgresql.plugin.AuthenticationRequestType;
import org.postgresql.ssl.WrappedFactory;

/**
 * What pgjdbc is told, and how it calls back into a {@link LoginAttempt} for sockets, TLS and the password. Public only
 * because the driver makes its instances by name.
 */
public final class DriverHooks extends WrappedFactory implements HostnameVerifier, AuthenticationPlugin {
    private static final String LOGIN = "pgcmp.login";

    private static final Map<String, String> FIXED = Map.of(
            "socketFactory", DriverHooks.class.getName(),
            "sslfactory", DriverHooks.class.getName(),
            "sslhostnameverifier", DriverHooks.class.getName(),
            "authenticationPluginClassName", DriverHooks.class.getName(),
            "preferQueryMode", "simple",
            // Puts application_name into the start-up packet, which saves a round trip.
            "assumeMinServerVersion", "9.4",
            // ConnectTimeout keeps the time. When the driver's own timeouts expire it tries again without TLS.
            "connectTimeout", "0",
            "sslResponseTimeout", "0",
            "gssResponseTimeout", "0");

    /** The options that the driver acts on itself, by its names for them. */
    static final Map<String, ConnectionKeyword> OPTIONS = Map.of(
            "user",
            ConnectionKeyword.USER,
            "options",
            ConnectionKeyword.OPTIONS,
            "ApplicationName",
            ConnectionKeyword.APPLICATION_NAME,
            "requireAuth",
            ConnectionKeyword.REQUIRE_AUTH,
            "channelBinding",
            ConnectionKeyword.CHANNEL_BINDING,
            "sslmode",
            ConnectionKeyword.SSLMODE,
            "sslNegotiation",
            ConnectionKeyword.SSLNEGOTIATION,
            "gssEncMode",
            ConnectionKeyword.GSSENCMODE,
            "kerberosServerName",
            ConnectionKeyword.KRBSRVNAME,
            "gsslib",
            ConnectionKeyword.GSSLIB);

    private final LoginAttempt login;

    public DriverHooks(Properties properties) {
        login = (LoginAttempt) requireNonNull(properties.get(LOGIN));
    }

    static Properties properties(ConnectionSettings settings, LoginRoute route, LoginAttempt login) {
        Properties properties = new Properties();
        properties.putAll(settings.driverProperties);
        properties.putAll(FIXED);
        for (Map.Entry<String, ConnectionKeyword> option : OPTIONS.entrySet()) {
            if (settings.has(option.getValue())) {
                properties.setProperty(option.getKey(), settings.get(option.getValue()));
            }
        }
        properties.setProperty("PGDBNAME", settings.get(ConnectionKeyword.DBNAME));
        properties.setProperty("tcpKeepAlive", String.valueOf(settings.number(ConnectionKeyword.KEEPALIVES) != 0));
        if (route.plain()) {
            properties.setProperty("sslmode", "disable");
        }
        if (route.host().isSocket()) {
            properties.setProperty("gssEncMode", "disable");
        }
        properties.putAll(Map.of(LOGIN, login));
        return properties;
    }

    @Override
    public Socket createSocket() throws IOException {
        return login.sockets.open();
    }

    @Override
    public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
        return login.secure(plain, host, port);
    }

    @Override
    public boolean verify(String host, SSLSession session) {
        return TlsContext.requireName(host, session);
    }

    @Override
    public char @Nullable [] getPassword(AuthenticationRequestType type) {
        String password = login.password();
        if (password.isEmpty() && type != AuthenticationRequestType.GSS) {
            throw new PgcmpException("the server wants a password, and none was given")
                    .hint("Put it in \"" + login.passwordFile() + "\", in PGPASSWORD or in the connection string.");
        }
        return password.isEmpty() ? null : password.toCharArray();
    }
}
