package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** libpq's connection options: each one's environment variable, its default, and the values that we can honour. */
enum ConnectionKeyword {
    SERVICE("PGSERVICE"),
    SERVICEFILE("PGSERVICEFILE"),
    HOST("PGHOST"),
    HOSTADDR("PGHOSTADDR"),
    PORT("PGPORT"),
    DBNAME("PGDATABASE"),
    USER("PGUSER"),
    PASSWORD("PGPASSWORD"),
    PASSFILE("PGPASSFILE"),
    OPTIONS("PGOPTIONS"),
    APPLICATION_NAME("PGAPPNAME"),
    FALLBACK_APPLICATION_NAME(""),
    CLIENT_ENCODING("PGCLIENTENCODING", "", "UTF8|UTF-8|UNICODE|auto"),
    REPLICATION("", "", "0|false|off|no"),
    MIN_PROTOCOL_VERSION("PGMINPROTOCOLVERSION", "", "3.0"),
    MAX_PROTOCOL_VERSION("PGMAXPROTOCOLVERSION", "", "3.0|3.2|latest"),
    TARGET_SESSION_ATTRS("PGTARGETSESSIONATTRS", "any", "any|read-write|read-only|primary|standby|prefer-standby"),
    LOAD_BALANCE_HOSTS("PGLOADBALANCEHOSTS", "disable", "disable|random"),
    CONNECT_TIMEOUT("PGCONNECT_TIMEOUT", "10", ConnectionKeyword.NUMBER),
    KEEPALIVES("", "1", ConnectionKeyword.NUMBER),
    KEEPALIVES_IDLE("", "60", ConnectionKeyword.NUMBER),
    KEEPALIVES_INTERVAL("", "10", ConnectionKeyword.NUMBER),
    KEEPALIVES_COUNT("", "6", ConnectionKeyword.NUMBER),
    // Java cannot set it. Keepalives and --net-timeout end a dead connection instead.
    TCP_USER_TIMEOUT("", "", ConnectionKeyword.NUMBER),
    REQUIREPEER("PGREQUIREPEER"),
    REQUIRE_AUTH("PGREQUIREAUTH"),
    CHANNEL_BINDING("PGCHANNELBINDING", "prefer", "disable|prefer|require"),
    SSLMODE("PGSSLMODE", "prefer", "disable|allow|prefer|require|verify-ca|verify-full"),
    SSLNEGOTIATION("PGSSLNEGOTIATION", "postgres", "postgres|direct"),
    SSLROOTCERT("PGSSLROOTCERT"),
    SSLCRL("PGSSLCRL"),
    SSLCRLDIR("PGSSLCRLDIR"),
    SSLCERT("PGSSLCERT"),
    SSLKEY("PGSSLKEY"),
    SSLPASSWORD(""),
    SSLCERTMODE("PGSSLCERTMODE", "allow", "disable|allow|require"),
    SSLSNI("PGSSLSNI", "1", "0|1"),
    // Without effect, as on every server since 14.
    SSLCOMPRESSION("PGSSLCOMPRESSION", "", "0|1"),
    SSL_MIN_PROTOCOL_VERSION("PGSSLMINPROTOCOLVERSION", "", "TLSv1|TLSv1.1|TLSv1.2|TLSv1.3"),
    SSL_MAX_PROTOCOL_VERSION("PGSSLMAXPROTOCOLVERSION", "", "TLSv1.2|TLSv1.3"),
    GSSENCMODE("PGGSSENCMODE", "disable", "disable|prefer|require"),
    KRBSRVNAME("PGKRBSRVNAME"),
    GSSLIB("PGGSSLIB", "", "gssapi|sspi"),
    GSSDELEGATION("PGGSSDELEGATION", "", "0"),
    SSLKEYLOGFILE,
    SCRAM_CLIENT_KEY,
    SCRAM_SERVER_KEY,
    OAUTH_ISSUER,
    OAUTH_CLIENT_ID,
    OAUTH_CLIENT_SECRET,
    OAUTH_SCOPE;

    static final String TEXT = "any text";
    static final String NUMBER = "a whole number";
    static final String NOTHING = "nothing";

    private static final Pattern STRAY_PASSWORD = Pattern.compile("(?i)(?<!\\.)(password|pwd|secret)\\s*[=:]");

    final String variable;
    final String fallback;
    private final String accepted;

    ConnectionKeyword() {
        this("", "", NOTHING);
    }

    ConnectionKeyword(String variable) {
        this(variable, "", TEXT);
    }

    ConnectionKeyword(String variable, String fallback, String accepted) {
        this.variable = variable;
        this.fallback = fallback;
        this.accepted = accepted;
    }

    static @Nullable ConnectionKeyword named(String name) {
        for (ConnectionKeyword keyword : values()) {
            if (keyword.toString().equals(name)) {
                return keyword;
            }
        }
        return null;
    }

    /** Stores an option that a connection string gives; returns false if there is none of that name. */
    static boolean store(String name, String value, Map<ConnectionKeyword, String> values) {
        if (name.equals("requiressl")) {
            // An old spelling of sslmode=require. It never weakens a mode that stands before it.
            if (check(value, "\"requiressl\"", "0|1").equals("1")) {
                values.merge(SSLMODE, "require", (mode, require) -> mode.matches("(?i)verify-.*") ? mode : require);
            }
            return true;
        }
        ConnectionKeyword keyword = named(name);
        if (keyword != null) {
            values.put(keyword, value);
        }
        return keyword != null;
    }

    /** The error for a name that is no option; it is quoted only if it cannot be the tail of a password. */
    static PgcmpException unknown(String name, boolean mayBePassword) {
        return mayBePassword || !name.matches("\\w{1,40}")
                ? new PgcmpException("unknown option").detail("Its name is not shown: it may be part of a password.")
                : new PgcmpException("unknown option \"" + name + "\"");
    }

    /** Whether the text introduces a password, even with a wrong separator or spelling. */
    static boolean mentionsPassword(String text) {
        return STRAY_PASSWORD.matcher(text).find();
    }

    boolean isSecret() {
        return this == PASSWORD || this == SSLPASSWORD || accepted.equals(NOTHING);
    }

    /** Returns the value in its usual spelling, or refuses it; {@code label} names the option to the user. */
    String check(String value, String label) {
        if (value.indexOf(0) >= 0) {
            // The start-up packet ends a value at its first zero byte.
            throw new PgcmpException(label + " holds a zero byte");
        }
        if (!isSecret() && mayHoldPassword(value)) {
            throw new PgcmpException(label + " seems to hold a password or a URI")
                    .hint("Look for an option without a value, a wrong separator or a misspelt postgresql://.");
        }
        return value.isEmpty() && fallback.isEmpty() ? value : check(value, label, accepted);
    }

    static String check(String value, String label, String accepted) {
        if (accepted.equals(NOTHING)) {
            throw new PgcmpException(label + " is not supported");
        }
        if (accepted.equals(TEXT)) {
            return value;
        }
        if (accepted.equals(NUMBER)) {
            if (value.strip().matches("[-+]?\\d{1,9}")) {
                return value.strip();
            }
        } else {
            for (String word : accepted.split("\\|", -1)) {
                if (word.equalsIgnoreCase(value)) {
                    return word;
                }
            }
        }
        throw new PgcmpException("invalid or unsupported value for " + label)
                .hint("pgcmp accepts " + accepted.replace("|", ", ") + ".");
    }

    /** Names and paths are printed, by us and by the server, so one that swallowed a password must not get that far. */
    private boolean mayHoldPassword(String value) {
        int colon = value.indexOf(':');
        boolean likeUri = colon >= 0 && (value.indexOf('@', colon) >= 0 || value.contains("://"));
        return mentionsPassword(value) || (likeUri && this != OPTIONS && this != APPLICATION_NAME);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
