package io.pgcmp.connect.dsn;

import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.util.HostSpec;

/** Where one side's database is, and how to log in to it. */
public final class Dsn {
    private static final Pattern URI = Pattern.compile(
            "postgres(?:ql)?://(?:(?<user>[^:@/]*)(?::(?<password>[^@/]*))?@)?(?<host>[^:/?@]*)(?::(?<port>\\d+))?(?:/(?<dbname>[^?@]*))?");
    private static final Set<String> KEYWORDS = Set.of("user", "password", "host", "port", "dbname");

    private final Side side;
    private final Map<String, String> values;

    private Dsn(Side side, Map<String, String> values) {
        this.side = side;
        this.values = values;
    }

    public static Dsn parse(String text, Side side) {
        return parse(text, side, System.getenv());
    }

    public static Dsn parse(String text, Side side, Map<String, String> environment) {
        Map<String, String> values = new HashMap<>();
        values.put("user", environment.getOrDefault("PGUSER", System.getProperty("user.name")));
        Matcher uri = URI.matcher(text);
        if (uri.matches()) {
            KEYWORDS.stream().filter(key -> uri.group(key) != null).forEach(key -> values.put(key, uri.group(key)));
            return new Dsn(side, values);
        }
        for (String pair : text.strip().split("\\s+", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length != 2 || !KEYWORDS.contains(parts[0])) {
                throw new PgcmpException("unsupported connection string for " + side);
            }
            values.put(parts[0], parts[1]);
        }
        return new Dsn(side, values);
    }

    public Connection open() {
        Properties properties = new Properties();
        properties.putAll(values);
        properties.setProperty("PGDBNAME", database());
        properties.setProperty("preferQueryMode", "simple");
        properties.setProperty("ApplicationName", "pgcmp");
        properties.setProperty("assumeMinServerVersion", "9.4");
        try {
            return new PgConnection(new HostSpec[] {host()}, properties, toString());
        } catch (SQLException e) {
            throw new PgcmpException("could not connect to " + side + " (" + this + "): " + e.getMessage(), e)
                    .sqlState(e.getSQLState());
        }
    }

    private HostSpec host() {
        return new HostSpec(
                values.getOrDefault("host", "localhost"), Integer.parseInt(values.getOrDefault("port", "5432")));
    }

    private String database() {
        return values.getOrDefault("dbname", values.getOrDefault("user", ""));
    }

    public String address() {
        return host().toString();
    }

    @Override
    public String toString() {
        return "postgresql://" + values.get("user") + "@" + address() + "/" + database();
    }
}
