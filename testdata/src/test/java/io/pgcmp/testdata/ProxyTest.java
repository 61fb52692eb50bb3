package io.pgcmp.testdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProxyTest {
    private final Database database = Server.shared(1).database("postgres");

    @AutoClose
    private final Proxy proxy = Proxy.start(database.server());

    @Test
    void countsEachDirection() throws SQLException {
        try (Connection connection = connect()) {
            assertThat(fetch(connection, 10_000_000)).isEqualTo(10_000_000);
        }
        assertThat(proxy.bytesToClient()).isBetween(10_000_000L, 10_002_000L);
        assertThat(proxy.bytesToServer()).isBetween(50L, 2_000L);
        assertThat(proxy.connections()).isEqualTo(1);
    }

    @Test
    void cutsEveryConnectionMidStreamUntilHealed() throws SQLException {
        try (Connection busy = connect();
                Connection idle = connect()) {
            long before = proxy.bytes();
            proxy.cutAfter(100_000);
            assertThat(fetch(busy, 10)).isEqualTo(10);
            assertThat(proxy.struck()).isFalse();
            assertThatThrownBy(() -> fetch(busy, 200_000)).hasMessageContaining("I/O error");
            assertThat(proxy.bytes() - before).isEqualTo(100_000);
            assertThatThrownBy(this::connect).hasCauseInstanceOf(SQLException.class);
            proxy.heal();
            assertThat(idle.isValid(10)).isFalse();
        }
        try (Connection healed = connect()) {
            assertThat(healed.isValid(10)).isTrue();
            proxy.cut();
            proxy.heal();
            assertThat(healed.isValid(10)).isFalse();
        }
    }

    @Test
    void cutsOnlyTheNextConnection() throws SQLException {
        proxy.cutNext(5_000);
        try (Connection next = connect();
                Connection later = connect()) {
            assertThatThrownBy(() -> fetch(next, 10_000)).hasMessageContaining("I/O error");
            assertThat(fetch(later, 10_000)).isEqualTo(10_000);
        }
    }

    @Test
    void deliversWhatSilenceHeldBack() throws SQLException {
        try (Connection connection = connect()) {
            long before = proxy.bytes();
            proxy.silenceAfter(1_000);
            var answer = CompletableFuture.supplyAsync(() -> Unchecked.get(() -> fetch(connection, 50_000)));
            Await.until("silence", proxy::struck);
            assertThat(proxy.bytes() - before).isEqualTo(1_000);
            assertThat(answer).isNotDone();
            proxy.heal();
            assertThat(answer.join()).isEqualTo(50_000);
        }
    }

    @Test
    void silenceHidesThatTheClientLeft() throws SQLException {
        String session = "EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'left')";
        try (Connection connection = connect()) {
            connection.setClientInfo("ApplicationName", "left");
            proxy.silence();
            connection.abort(Runnable::run);
        }
        Await.until("silence", proxy::struck);
        assertThat(database.isTrue("SELECT " + session)).isTrue();
        proxy.heal();
        database.awaitTrue("SELECT NOT " + session);
    }

    @Test
    void bytesShareTheRateButPayTheDelayOnce() {
        Wire wire = new Wire(Duration.ofMillis(25), 100_000_000);
        long now = System.nanoTime();
        assertThat(wire.book(now, 12_500) - now).isEqualTo(26_000_000);
        assertThat(wire.book(now, 12_500) - now).isEqualTo(27_000_000);
        assertThat(wire.book(now + 100_000_000, 12_500) - now).isEqualTo(126_000_000);
    }

    private Connection connect() {
        return database.connect(proxy.port());
    }

    private static int fetch(Connection connection, int bytes) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT repeat('x', " + bytes + ")")) {
            result.next();
            return result.getString(1).length();
        }
    }
}
