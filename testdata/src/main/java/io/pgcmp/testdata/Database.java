package io.pgcmp.testdata;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.Parser;

/**
 * A database on a throw-away server; closing drops it. Each call runs as the superuser in a session of its own, so
 * none is left open between calls. A failure is an {@link IllegalStateException} caused by the SQLException.
 */
public record Database(Server server, String name) implements AutoCloseable {
    /** The superuser's libpq URI. */
    public String dsn() {
        return dsn("postgres");
    }

    public String dsn(String user) {
        return dsn(user, server.port());
    }

    /** The URI that leads here through another port on loopback. */
    public String dsn(String user, int port) {
        return "postgresql://" + encode(user) + "@" + address(port);
    }

    /** A new session as the superuser, which the caller closes. */
    public Connection connect() {
        return connect(server.port());
    }

    /** The same, through another port on loopback. */
    public Connection connect(int port) {
        Properties properties = new Properties();
        properties.setProperty("user", "postgres");
        properties.setProperty("ApplicationName", "fixture");
        return Unchecked.get(() -> DriverManager.getConnection("jdbc:postgresql://" + address(port), properties));
    }

    /** Runs a script as psql would: in one session, each statement committed by itself unless it follows BEGIN. */
    public void execute(String sql) {
        rows(sql);
    }

    /** The first value that the script's last statement returns, as text; null for NULL. Fails if there is no row. */
    public @Nullable String value(String sql) {
        List<List<@Nullable String>> rows = rows(sql);
        if (rows.isEmpty()) {
            throw new IllegalStateException("no row from: " + sql);
        }
        return rows.get(0).get(0);
    }

    /** The rows that the script's last statement returns, as text; null for NULL. */
    public List<List<@Nullable String>> rows(String sql) {
        return Unchecked.get(() -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                // Sent together, the statements would share a transaction, which VACUUM and others refuse.
                for (NativeQuery query : Parser.parseJdbcSql(sql, true, false, true, false, false)) {
                    statement.execute(query.nativeSql);
                }
                return read(statement.getResultSet());
            }
        });
    }

    /** Whether the query's first value is true; no row and NULL are not. */
    public boolean isTrue(String sql) {
        return rows(sql).stream().limit(1).anyMatch(row -> "t".equals(row.get(0)));
    }

    /** Repeats the query until its first value is true; fails after a minute. */
    public void awaitTrue(String sql) {
        Await.until(sql, () -> isTrue(sql));
    }

    /** Drops the database with its sessions, subscriptions and slots. On a stopped server or a standby, does nothing. */
    @Override
    public void close() {
        if (server.isRunning()) {
            new Teardown(this).run();
        }
    }

    private static List<List<@Nullable String>> read(@Nullable ResultSet result) throws SQLException {
        List<List<@Nullable String>> rows = new ArrayList<>();
        while (result != null && result.next()) {
            List<@Nullable String> row = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(result.getString(column));
            }
            rows.add(row);
        }
        return rows;
    }

    private String address(int port) {
        return Workspace.LOOPBACK + ":" + port + "/" + encode(name);
    }

    private static String encode(String part) {
        return URLEncoder.encode(part, UTF_8).replace("+", "%20");
    }
}
