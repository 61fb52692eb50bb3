package io.pgcmp.internal.libpq;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** A user's home directory and environment, apart from those of whoever runs the tests. */
record Home(Path directory, Map<String, String> environment) {
    Home(Path directory) {
        this(directory, new HashMap<>(Map.of("HOME", directory.toString(), "PGSYSCONFDIR", directory + "/etc")));
    }

    Path write(String name, String content) {
        return write(name, content, "rw-------");
    }

    Path write(String name, String content, String permissions) {
        try {
            Path file = directory.resolve(name);
            Files.createDirectories(file.getParent());
            return Files.setPosixFilePermissions(
                    Files.writeString(file, content), PosixFilePermissions.fromString(permissions));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ConnectionSettings settings(String text) {
        return ConnectionSettings.parse(text, environment);
    }

    Dsn parse(String text) {
        return Dsn.parse(text, Side.TWO, environment);
    }

    String value(String text, String sql) {
        return value(parse(text), sql);
    }

    static String value(Dsn dsn, String sql) {
        try (Connection connection = dsn.open()) {
            return value(connection, sql);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    static String value(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return row.getString(1);
        }
    }

    PgcmpException parseFailure(String text) {
        return required(catchThrowableOfType(PgcmpException.class, () -> parse(text)));
    }

    PgcmpException openFailure(String text) {
        Dsn dsn = parse(text);
        return required(
                catchThrowableOfType(PgcmpException.class, () -> dsn.open().close()));
    }

    private static PgcmpException required(PgcmpException failure) {
        if (failure == null) {
            throw new AssertionError("expected a failure");
        }
        return failure;
    }

    /** All that could be printed of a failure, its causes included. */
    static String everything(PgcmpException failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return failure.describe() + trace;
    }
}
