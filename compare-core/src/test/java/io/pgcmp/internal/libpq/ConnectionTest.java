package io.pgcmp.internal.libpq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import java.io.ByteArrayOutputStream;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.jdbc.PreferQueryMode;

/** An open connection behaves alike over TCP and over a Unix socket. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
@Timeout(60)
class ConnectionTest {
    @Parameter
    boolean unix;

    private final Server server = Server.shared(1);
    private final Database observer = server.database("postgres");
    private Connection connection;
    private PGConnection driver;
    private int pid;

    @BeforeEach
    void open(@TempDir Path directory) throws SQLException {
        String host = unix ? server.socketDirectory().toString() : "127.0.0.1";
        connection = new Home(directory)
                .parse("user=postgres host=" + host + " port=" + server.port())
                .open();
        driver = connection.unwrap(PGConnection.class);
        pid = driver.getBackendPID();
    }

    @AfterEach
    void close() throws SQLException {
        observer.execute("SELECT pg_terminate_backend(pid) " + backend());
        connection.close();
    }

    private String backend() {
        return "FROM pg_stat_activity WHERE application_name = 'pgcmp' AND pid = " + pid;
    }

    @Test
    void startsWithoutAQueryOrATimeout() throws SQLException {
        assertThat(observer.value("SELECT query " + backend())).isEmpty();
        assertThat(driver.getPreferQueryMode()).isEqualTo(PreferQueryMode.SIMPLE);
        assertThat(connection.getNetworkTimeout()).isZero();
    }

    @Test
    void carriesMuchBothWays() throws Exception {
        String text = "0123456789abcdefg".repeat(300_000);
        assertThat(Home.value(connection, "SELECT '" + text + "'").equals(text)).isTrue();
        ByteArrayOutputStream copy = new ByteArrayOutputStream();
        driver.getCopyAPI().copyOut("COPY (SELECT generate_series(100000, 299999)) TO STDOUT", copy);
        assertThat(copy.size()).isEqualTo(200_000 * 7);
    }

    @Test
    void cancels() throws SQLException {
        Future<String> query = sleep();
        driver.cancelQuery();
        assertThatThrownBy(query::get).hasMessageContaining("user request");
        assertThat(Home.value(connection, "SELECT 1")).isEqualTo("1");
    }

    @Test
    void aborts() throws SQLException {
        Future<String> query = sleep();
        connection.abort(Runnable::run);
        assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class).hasMessageContaining("I/O error");
        assertThat(connection.isClosed()).isTrue();
    }

    @Test
    void learnsWhyTheServerHungUp() {
        observer.execute("SELECT pg_terminate_backend(pid) " + backend());
        observer.awaitTrue("SELECT count(*) = 0 " + backend());
        assertThatThrownBy(() -> Home.value(connection, "SELECT 1")).hasMessageContaining("administrator command");
    }

    @Test
    void timesOutWhenAskedTo() throws SQLException {
        connection.setNetworkTimeout(Runnable::run, 50);
        assertThatThrownBy(() -> Home.value(connection, "SELECT pg_sleep(600)"))
                .hasRootCauseInstanceOf(SocketTimeoutException.class);
    }

    @Test
    void survivesAnInterrupt() throws SQLException {
        Thread.currentThread().interrupt();
        assertThat(Home.value(connection, "SELECT 1 FROM pg_sleep(0.05)")).isEqualTo("1");
        assertThat(Thread.interrupted()).isTrue();
    }

    private Future<String> sleep() {
        FutureTask<String> query = new FutureTask<>(() -> Home.value(connection, "SELECT pg_sleep(600)"));
        new Thread(query).start();
        observer.awaitTrue("SELECT wait_event IS NOT DISTINCT FROM 'PgSleep' " + backend());
        return query;
    }
}
