package io.pgcmp.internal.libpq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.pgcmp.testdata.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What managed servers and their proxies need of a login. Isolated, since it changes the default time zone. */
@Isolated
class ManagedLoginTest {
    @TempDir
    Path directory;

    private final String dsn = Server.shared(1).database("postgres").dsn();

    @Test
    void aZoneThatTheServerLacksIsNotInTheWay() {
        TimeZone before = TimeZone.getDefault();
        try {
            TimeZone.setDefault(new SimpleTimeZone(3_600_000, "Atlantis/Harbour"));
            assertThat(new Home(directory).value(dsn, "SELECT 1")).isEqualTo("1");
            assertThat(TimeZone.getDefault().getID()).isEqualTo("Atlantis/Harbour");
            assertThat(TimeZone.getDefault().getOffset(0)).isEqualTo(3_600_000);
        } finally {
            TimeZone.setDefault(before);
        }
    }

    @Test
    void optionsThatChangeNothingAreAccepted() {
        assertThat(new Home(directory).value(dsn + "?tcp_user_timeout=30000&sslcompression=1", "SELECT 1"))
                .isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource({"shop, 1, true", "shop_db, 1, true", "shop.test, 1, true", "shop.test, 0, false", "127.0.0.1, 1, false"
    })
    void theHandshakeNamesTheHost(String host, int sni, boolean named) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket listener = new ServerSocket(0, 1, loopback);
                Socket plain = new Socket(loopback, listener.getLocalPort());
                Socket server = listener.accept();
                SSLSocket client =
                        new TlsContext(new Home(directory).settings("sslsni=" + sni)).wrap(plain, host, 5432)) {
            server.shutdownOutput();
            assertThatIOException().isThrownBy(client::startHandshake);
            String hello = new String(server.getInputStream().readAllBytes(), ISO_8859_1);
            assertThat(hello.contains(host)).isEqualTo(named);
        }
    }
}
