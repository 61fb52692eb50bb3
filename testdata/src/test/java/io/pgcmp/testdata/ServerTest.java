package io.pgcmp.testdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ServerTest {
    @Test
    void keepsItsDataInAGivenDirectory() {
        Path directory = Workspace.newDirectory("kept");
        try (Server first = Server.startIn(directory)) {
            first.database("postgres").execute("CREATE TABLE kept AS SELECT 42 AS answer");
        }
        try (Server again = Server.startIn(directory)) {
            assertThat(again.database("postgres").value("TABLE kept")).isEqualTo("42");
        }
    }

    @Test
    void survivesACrashTakesNewFilesAndVanishes() {
        Server server = Server.start("cluster_name=it's = mine");
        Database database = server.createDatabase();
        try (server) {
            assertThat(server.socketDirectory().resolve(".s.PGSQL." + server.port()))
                    .exists();
            database.execute("CREATE TABLE t AS SELECT current_setting('cluster_name')");

            server.crash();
            server.restart("work_mem=5MB");
            assertThat(server.log()).contains("automatic recovery");
            assertThat(database.value("TABLE t")).isEqualTo("it's = mine");
            assertThat(database.value("SHOW work_mem")).isEqualTo("5MB");

            server.writeFile("pg_hba.conf", "host all all 127.0.0.1/32 reject\n");
            server.reload();
            assertThatThrownBy(database::connect).hasMessageContaining("pg_hba.conf rejects");
        }
        assertThatThrownBy(database::connect).hasMessageContaining("refused");
        assertThat(server.socketDirectory()).doesNotExist();
    }

    @Test
    void saysWhyItDidNotStart() {
        assertThatThrownBy(() -> Server.start("wrok_mem=1MB")).hasMessageContaining("parameter \"wrok_mem\"");
    }

    @Test
    @Tag("versions")
    void sharedServersHaveTheVersionsAskedFor() {
        for (int side = 1; side <= 2; side++) {
            Server server = Server.shared(side);
            assertThat(server.database("postgres").value("SELECT current_setting('server_version_num')::int / 10000"))
                    .isEqualTo(System.getProperty("pg.version" + side, "" + server.majorVersion()));
        }
    }

    @Test
    void pgBouncerHandsOneBackendToTwoClientsOfAnyUser() throws SQLException {
        Optional<PgBouncer> installed = PgBouncer.start(Server.shared(1), "default_pool_size = 1");
        assumeTrue(installed.isPresent(), "PgBouncer is not installed");
        try (PgBouncer pooler = installed.get();
                Database database = Server.shared(1).createDatabase()) {
            database.execute("CREATE USER pooled");
            String url = "jdbc:postgresql://127.0.0.1:" + pooler.port() + "/" + database.name() + "?user=pooled";
            try (Connection first = DriverManager.getConnection(url);
                    Connection second = DriverManager.getConnection(url)) {
                assertThat(backend(first)).startsWith("pooled").isEqualTo(backend(second));
            }
        }
    }

    private static String backend(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT current_user::text || pg_backend_pid()")) {
            result.next();
            return result.getString(1);
        }
    }
}
