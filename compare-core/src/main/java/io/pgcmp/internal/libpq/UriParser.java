package io.pgcmp.internal.libpq;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.model.PgcmpException;
import java.net.URLDecoder;
import java.util.EnumMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads {@code user:password@host:port,host:port/database?name=value} by libpq's rules, which are not {@link
 * java.net.URI}'s: there may be several hosts or none, and a password may hold a bare {@code ?} or {@code #}.
 */
class UriParser {
    private static final Pattern PARTS = Pattern.compile(
            "(?s)(?:(?<user>[^:@/]*+)(?::(?<password>[^@/]*+))?@)?(?<hosts>[^/?]*+)/?(?<path>[^?]*+)\\??(?<query>.*)");
    private static final Pattern HOST = Pattern.compile("(?:\\[([^\\[\\]]+)]|([^:\\[\\]]*))(?::(\\d*))?");
    private static final String ENCODING =
            "In a user name, password or other value write @ as %40, / as %2F, ? as %3F, & as %26 and % as %25.";

    final Map<ConnectionKeyword, String> values = new EnumMap<>(ConnectionKeyword.class);

    /** Takes what follows the scheme's {@code //}. */
    Map<ConnectionKeyword, String> parse(String text) {
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches() || isAmbiguous(text, parts)) {
            throw new PgcmpException("it is not clear where the password ends").hint(ENCODING);
        }
        put(ConnectionKeyword.USER, text.substring(0, Math.max(0, parts.end("user"))));
        if (parts.group("password") != null) {
            put(ConnectionKeyword.PASSWORD, parts.group("password"));
        }
        hosts(parts.group("hosts"));
        put(ConnectionKeyword.DBNAME, parts.group("path"));
        query(parts.group("query"), ConnectionKeyword.mentionsPassword(text.substring(0, parts.start("query"))));
        return values;
    }

    /** Whether an {@code @} stands where libpq would take a piece of the password for a host or a database. */
    private static boolean isAmbiguous(String text, Matcher parts) {
        String credentials = text.substring(0, parts.start("hosts"));
        int question = credentials.indexOf('?');
        return parts.group("hosts").contains("@")
                || (question >= 0 && credentials.indexOf('=', question) >= 0)
                || (parts.group("path").contains("@")
                        && text.substring(0, parts.start("path")).contains(":"));
    }

    private void hosts(String list) {
        StringJoiner names = new StringJoiner(",");
        StringJoiner ports = new StringJoiner(",");
        for (String item : list.split(",", -1)) {
            Matcher host = HOST.matcher(item);
            if (!host.matches()) {
                throw new PgcmpException("invalid host or port")
                        .hint("Write host:port, with an IPv6 address in brackets. " + ENCODING);
            }
            names.add(host.group(host.group(1) == null ? 2 : 1));
            ports.add(host.group(3) == null ? "" : host.group(3));
        }
        put(ConnectionKeyword.HOST, names.toString());
        put(ConnectionKeyword.PORT, ports.toString());
    }

    private void query(String query, boolean afterPassword) {
        boolean mayBePassword = afterPassword || query.contains("@");
        for (String item : query.split("&", -1)) {
            if (!item.isEmpty()) {
                String[] pair = item.split("=", 2);
                String name = decode(pair[0]);
                if (pair.length == 1 && !name.equals("ssl")) {
                    throw new PgcmpException("missing \"=\" in a parameter").hint(ENCODING);
                }
                if (!parameter(name, pair.length == 1 ? "true" : decode(pair[1]))) {
                    throw ConnectionKeyword.unknown(name, mayBePassword).hint(mayBePassword ? ENCODING : namesHint());
                }
                mayBePassword |= ConnectionKeyword.mentionsPassword(decode(item));
            }
        }
    }

    /** Stores a query parameter; returns false if there is none of that name. */
    boolean parameter(String name, String value) {
        if (name.equals("ssl")) {
            ConnectionKeyword.check(value, "\"ssl\"", "true");
            return ConnectionKeyword.store("requiressl", "1", values);
        }
        return ConnectionKeyword.store(name, value, values);
    }

    String namesHint() {
        return "A postgresql:// URI takes libpq's option names.";
    }

    /** A part that is left out leaves room for the service file and the environment. */
    private void put(ConnectionKeyword keyword, String encoded) {
        if (!encoded.isEmpty()) {
            values.put(keyword, decode(encoded));
        }
    }

    String decode(String text) {
        return decodeForm(text.replace("+", "%2B"));
    }

    @SuppressWarnings("UnusedException") // The decoder's message quotes its input.
    static String decodeForm(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new PgcmpException("invalid percent-encoding").hint(ENCODING);
        }
    }
}
