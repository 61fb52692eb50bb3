package io.pgcmp.bench;

import java.sql.DriverManager;
import java.sql.SQLException;

/** The least that any Java program which compares two databases must do. */
public final class TwoConnections {
    private TwoConnections() {}

    public static void main(String[] urls) throws SQLException {
        for (String url : urls) {
            DriverManager.getConnection(url).close();
        }
    }
}
