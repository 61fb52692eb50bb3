package io.pgcmp.internal.libpq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.net.URLEncoder;
import java.nio.file.InvalidPathException;
import java.sql.Connection;
import java.util.Map;

/** Where one side's database is, and how to log in to it. Thread-safe. Nothing that it says holds a password. */
public final class Dsn implements ConnectionFactory {
    private final Side side;
    private final ConnectionSettings settings;
    private final HostConnector connector;

    private Dsn(Side side, ConnectionSettings settings) {
        this.side = side;
        this.settings = settings;
        connector = new HostConnector(settings);
    }

    /** As {@link #parse(String, Side, Map)}, in this process's environment. */
    public static Dsn parse(String text, Side side) {
        return parse(text, side, System.getenv());
    }

    /**
     * Reads a libpq URI, a {@code key=value} string, a database name or a JDBC URL. What it leaves out comes from the
     * service file and the {@code PG*} variables.
     *
     * @throws PgcmpException if it is malformed, or asks for something that cannot be honoured
     */
    public static Dsn parse(String text, Side side, Map<String, String> environment) {
        String context = "invalid connection settings for " + side;
        try {
            return new Dsn(side, ConnectionSettings.parse(text, environment));
        } catch (PgcmpException e) {
            throw within(context, e);
        } catch (InvalidPathException e) {
            throw within(context, new PgcmpException("a file name cannot be used in this locale", e));
        }
    }

    @Override
    public Connection open() {
        try {
            return connector.open();
        } catch (PgcmpException e) {
            throw within("could not connect to " + side + " (" + this + ")", e)
                    .sqlState(e.sqlState().isEmpty() ? LoginAttempt.REJECTED : e.sqlState());
        }
    }

    /** The text of a DSN that differs from {@code text} only in its database. */
    public static String withDatabase(String text, Side side, String database) {
        parse(text, side);
        String dsn = text.strip();
        String pair = "dbname='" + database.replaceAll("['\\\\]", "\\\\$0") + "'";
        String changed = dsn.matches("(?s)(jdbc:postgresql:|postgres(ql)?://).*")
                ? dsn.replaceFirst("[?&]$", "") + (dsn.matches("(?s).*\\?(\\w+=.*|ssl(&.*)?)") ? "&" : "?") + "dbname="
                        + encode(database, "")
                : dsn.contains("=") ? dsn + " " + pair : pair;
        // A DSN that ends in an empty value would swallow what is added.
        if (!parse(changed, side).settings.get(ConnectionKeyword.DBNAME).equals(database)) {
            throw new PgcmpException("could not set the database in the DSN of " + side)
                    .hint("Write an empty value as ''.");
        }
        return changed;
    }

    private static PgcmpException within(String context, PgcmpException failure) {
        return new PgcmpException(context + ": " + failure.getMessage(), failure)
                .detail(failure.detail())
                .hint(failure.hint());
    }

    /** The {@code host:port} list, which tells servers apart whatever the user and the database. */
    public String address() {
        return settings.hosts.stream().map(HostEntry::toString).collect(joining(","));
    }

    /** A URI of the user, the hosts and the database. */
    @Override
    public String toString() {
        return "postgresql://" + encode(settings.get(ConnectionKeyword.USER), "") + "@" + encode(address(), ":,[]")
                + "/" + encode(settings.get(ConnectionKeyword.DBNAME), "");
    }

    private static String encode(String text, String kept) {
        StringBuilder encoded = new StringBuilder();
        for (int point : text.codePoints().toArray()) {
            String character = Character.toString(point);
            boolean plain = Character.isLetterOrDigit(point) || kept.contains(character);
            encoded.append(
                    plain ? character : URLEncoder.encode(character, UTF_8).replace("+", "%20"));
        }
        return encoded.toString();
    }
}
