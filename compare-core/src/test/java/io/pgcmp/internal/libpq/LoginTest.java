package io.pgcmp.internal.libpq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.model.PgcmpException;
import io.pgcmp.testdata.PgBouncer;
import io.pgcmp.testdata.Server;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class LoginTest {
    private static final String USER = "SELECT user";
    private static final String PORT = "SHOW port";

    private static Server server;
    private static Server standby;

    private Home home;

    @BeforeAll
    static void start() {
        server = Server.start("password_encryption=scram-sha-256");
        standby = server.startStandby();
        server.database("postgres").execute("""
                CREATE USER ann PASSWORD 'Zq:é @/\\';
                CREATE USER blank PASSWORD 'Zq ';
                CREATE USER clear PASSWORD 'Zq'
                """);
        server.writeFile("pg_ident.conf", "me \"" + System.getProperty("user.name") + "\" ann\n");
        server.writeFile("pg_hba.conf", """
                local all ann          peer map=me
                local all all          trust
                host  all postgres all trust
                host  all clear    all password
                host  all all      all scram-sha-256
                """);
        server.reload();
    }

    @AfterAll
    static void stop() {
        standby.close();
        server.close();
    }

    @BeforeEach
    void moveIn(@TempDir Path directory) {
        home = new Home(directory);
        home.environment().put("PGHOST", "127.0.0.1");
        home.environment().put("PGPORT", String.valueOf(server.port()));
        home.environment().put("PGUSER", "postgres");
        home.environment().put("PGDATABASE", "postgres");
    }

    @Test
    void takesThePasswordFromAnywhere() {
        assertThat(home.value("postgresql://ann:Zq:%C3%A9%20%40%2F\\@", USER)).isEqualTo("ann");
        home.write(".pg_service.conf", "[a]\nuser=ann\npassword=Zq:é @/\\\n");
        assertThat(home.value("service=a", USER)).isEqualTo("ann");
        home.write(".pgpass", "127.0.0.1:" + server.port() + ":postgres:ann:Zq\\:é @/\\\\\n");
        assertThat(home.value("user=ann", USER)).isEqualTo("ann");
        home.environment().put("PGPASSWORD", "Zq");
        assertThat(home.value("user=clear", USER)).isEqualTo("clear");
        assertThat(home.openFailure("user=ann").sqlState()).isEqualTo("28P01");
    }

    @Test
    void blanksAfterAPasswordMayBelongToItOrNot() {
        home.environment()
                .put("PGPASSFILE", home.write("other", "*:*:*:*:Zq \r\n").toString());
        assertThat(home.value("user=blank", USER)).isEqualTo("blank");
        assertThat(home.value("user=clear", USER)).isEqualTo("clear");
        assertThat(home.openFailure("user=ann").describe()).contains("password authentication failed", "/other");
    }

    @Test
    void saysWhyThereIsNoPassword() {
        assertThat(home.openFailure("user=clear").describe()).contains("none was given", ".pgpass");
        home.write(".pgpass", "*:*:*:*:Zq", "rw-r-----");
        assertThat(home.openFailure("user=clear")).hasMessageContaining("group or world access");
        assertThat(home.value("user=postgres", USER)).isEqualTo("postgres");
    }

    @Test
    void neitherErrorsNorTheDriversLogShowThePassword() {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        Handler handler = new StreamHandler(log, new SimpleFormatter());
        handler.setLevel(Level.ALL);
        Logger logger = Logger.getLogger("org.postgresql");
        logger.addHandler(handler);
        logger.setLevel(Level.ALL);
        try {
            assertThat(home.value("user=clear password=Zq", USER)).isEqualTo("clear");
            PgcmpException failure = home.openFailure("postgresql://ann:Zq-wrong@");
            assertThat(failure)
                    .hasMessage("could not connect to side 2 (postgresql://ann@127.0.0.1:" + server.port()
                            + "/postgres): password authentication failed for user \"ann\"");
            assertThat(Home.everything(failure)).doesNotContain("Zq-wrong");
        } finally {
            logger.setLevel(null);
            logger.removeHandler(handler);
            handler.close();
        }
        assertThat(log.toString(StandardCharsets.UTF_8))
                .contains("StartupPacket")
                .doesNotContain("Zq-wrong", "=Zq");
    }

    @Test
    void holdsTheServerToWhatWasRequired() {
        assertThat(home.value("user=blank password='Zq ' require_auth=scram-sha-256", USER))
                .isEqualTo("blank");
        assertThat(home.openFailure("user=clear password=Zq require_auth=!password"))
                .hasMessageContaining("not allowed");
        assertThat(home.openFailure("require_auth=scram-sha-256")).hasMessageContaining("not allowed");
        assertThat(home.openFailure("sslmode=require")).hasMessageContaining("does not support SSL");
    }

    @Test
    void doesNotTouchTlsFilesForAServerWithoutTls() {
        assertThat(home.value("sslmode=prefer sslcert=/no/such", USER)).isEqualTo("postgres");
    }

    @Test
    void logsInOverAUnixSocketAsThePeer() throws Exception {
        String local = "user=ann sslmode=require host=" + server.socketDirectory();
        String owner = Files.getOwner(server.dataDirectory()).getName();
        assertThat(home.value(local + " requirepeer=" + owner, "SELECT user || coalesce(inet_client_port(), 0)"))
                .isEqualTo("ann0");
        assertThat(home.openFailure(local + " requirepeer=someone")).hasMessageContaining("runs as user \"" + owner);
        assertThat(home.openFailure("host=" + home.directory()).sqlState()).isEqualTo("08001");
    }

    @Test
    void passesOptionsOn() {
        String settings = "SELECT current_setting('application_name') || ' ' || current_setting('search_path')";
        assertThat(home.value("options='-c search_path=a'", settings)).isEqualTo("pgcmp a");
        assertThat(home.value(
                        "jdbc:postgresql://127.0.0.1:" + server.port() + "/?ApplicationName=n&currentSchema=b",
                        settings))
                .isEqualTo("n b");
    }

    @Test
    void goesThroughPgBouncer() {
        Optional<PgBouncer> installed = PgBouncer.start(server);
        assumeTrue(installed.isPresent(), "PgBouncer is not installed");
        try (PgBouncer pooler = installed.get()) {
            assertThat(home.value("target_session_attrs=primary port=" + pooler.port(), "SHOW application_name"))
                    .isEqualTo("pgcmp");
        }
    }

    private String hosts(Server first, Server second) {
        return "host=" + home.directory() + ",127.0.0.1,127.0.0.1 port=1," + first.port() + "," + second.port();
    }

    @Test
    void findsTheKindOfServerAskedFor() {
        String primaryPort = String.valueOf(server.port());
        String standbyPort = String.valueOf(standby.port());
        String wanting = " target_session_attrs=";
        assertThat(home.value(hosts(standby, server), PORT)).isEqualTo(standbyPort);
        for (String kind : Set.of("primary", "read-write")) {
            assertThat(home.value(hosts(standby, server) + wanting + kind, PORT))
                    .isEqualTo(primaryPort);
        }
        for (String kind : Set.of("standby", "read-only", "prefer-standby")) {
            assertThat(home.value(hosts(server, standby) + wanting + kind, PORT))
                    .isEqualTo(standbyPort);
        }
        assertThat(home.value(wanting + "prefer-standby", PORT)).isEqualTo(primaryPort);
        assertThat(home.openFailure(hosts(server, server) + wanting + "standby"))
                .hasMessageContainingAll(home.directory() + ":1: ", "is not standby");
        assertThat(home.openFailure(hosts(server, standby) + " user=ann password=x")
                        .sqlState())
                .isEqualTo("28P01");
    }

    @Test
    void balancesRunsButKeepsEachOnOneServer() {
        Set<String> chosen = new HashSet<>();
        for (int run = 0; run < 60 && chosen.size() < 2; run++) {
            Dsn dsn = home.parse(hosts(server, standby) + " load_balance_hosts=random");
            Set<String> used = IntStream.range(0, 6)
                    .parallel()
                    .mapToObj(worker -> Home.value(dsn, PORT))
                    .collect(Collectors.toSet());
            assertThat(used).hasSize(1);
            chosen.addAll(used);
        }
        assertThat(chosen).hasSize(2);
    }

    @Test
    void doesNotFailOverInTheMiddleOfARun() {
        Dsn dsn = home.parse(hosts(standby, server));
        assertThat(Home.value(dsn, PORT)).isEqualTo(String.valueOf(standby.port()));
        standby.stop();
        try {
            assertThatThrownBy(dsn::open).hasMessageContaining("Connection refused");
        } finally {
            standby.restart();
        }
    }

    @Test
    void givesUpOnASilentPeerAndHangsUp() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            PgcmpException failure = home.openFailure("connect_timeout=1 port=" + silent.getLocalPort());
            assertThat(failure).hasMessageEndingWith("no answer within 1 s");
            assertThat(failure.sqlState()).isEqualTo("08001");
            try (Socket accepted = silent.accept()) {
                accepted.setSoTimeout(20_000);
                assertThat(accepted.getInputStream().readAllBytes())
                        .as("the TLS request alone")
                        .hasSize(8);
            }
        }
    }
}
