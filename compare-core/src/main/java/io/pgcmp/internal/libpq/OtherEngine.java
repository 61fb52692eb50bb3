package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a DSN that is meant for another engine. libpq would take some of those for a database's name. */
final class OtherEngine {
    /** Only the scheme is ever shown, since the rest may hold a password. */
    private static final Pattern SCHEME =
            Pattern.compile("(?i)jdbc:[a-z][a-z0-9-]*+(?=:)|[a-z][a-z0-9+_-]*+(?=://)|(?:sqlite3?|duckdb)(?=:[^@]*+$)");

    /** ODBC's and ADO.NET's lists, and the form that Go's driver for MySQL takes. */
    private static final Pattern WITHOUT_SCHEME =
            Pattern.compile("(?i)(?:driver|server|data source|provider)\\s*+=[^;]*+;|[^=]*?@(?:tcp|unix)\\(");

    private static final String FOREIGN_TABLES =
            "To compare a table of another engine, make it a foreign table in a PostgreSQL database, with a wrapper such as"
                    + " mysql_fdw, oracle_fdw or tds_fdw, and name it with --table.";

    private OtherEngine() {}

    /** For a DSN that is neither a URI nor a JDBC URL of PostgreSQL's. */
    static void refuse(String dsn) {
        Matcher scheme = SCHEME.matcher(dsn);
        if (scheme.lookingAt()) {
            String name = "\"" + scheme.group() + "\"";
            throw scheme.group().toLowerCase(Locale.ROOT).matches("(jdbc:)?(postgres|pgsql|pg\\b).*")
                    ? new PgcmpException("unknown scheme " + name).hint("Start the URI with postgresql://.")
                    : new PgcmpException(name + " is another engine, and pgcmp connects only to PostgreSQL")
                            .hint(FOREIGN_TABLES);
        }
        if (WITHOUT_SCHEME.matcher(dsn).lookingAt()) {
            throw new PgcmpException(
                            "it is written for another engine or driver, and pgcmp connects only to PostgreSQL")
                    .hint("Write postgresql://user@host/database. " + FOREIGN_TABLES);
        }
    }
}
