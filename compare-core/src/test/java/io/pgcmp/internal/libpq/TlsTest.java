package io.pgcmp.internal.libpq;

import static io.pgcmp.internal.libpq.Authority.pem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.pgcmp.testdata.Server;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

class TlsTest {
    private static final String VERSION =
            "SELECT coalesce(version, 'plain') FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

    private static Server server;
    private static Authority authority;
    private static X509Certificate serverCertificate;

    private Home home;
    private String right;
    private String wrong;

    @BeforeAll
    static void start() throws Exception {
        authority = new Authority("right");
        KeyPair keys = Authority.keys("EC");
        serverCertificate = authority.issue("db.test", keys);
        server = Server.start("password_encryption=scram-sha-256");
        server.database("postgres").execute("CREATE USER bound PASSWORD 'Zq'; CREATE USER holder");
        server.writeFile("server.crt", pem(serverCertificate));
        server.writeFile("server.key", pem(new JcaPKCS8Generator(keys.getPrivate(), null)));
        server.writeFile("root.crt", pem(authority.certificate));
        server.writeFile("pg_hba.conf", """
                host    all postgres all trust
                host    all bound    all scram-sha-256
                hostssl all holder   all cert
                """);
        server.reload("ssl=on", "ssl_ca_file=root.crt");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void moveIn(@TempDir Path directory) throws Exception {
        home = new Home(directory);
        home.environment().put("PGHOST", "db.test");
        home.environment().put("PGHOSTADDR", "127.0.0.1");
        home.environment().put("PGPORT", String.valueOf(server.port()));
        home.environment().put("PGUSER", "postgres");
        home.environment().put("PGDATABASE", "postgres");
        String other = pem(new Authority("wrong").certificate);
        right = " sslrootcert=" + home.write("right.crt", other + "a comment\n" + pem(authority.certificate));
        wrong = " sslrootcert=" + home.write("wrong.crt", other);
    }

    @Test
    void encryptsUnlessToldNotTo() {
        assertThat(home.value("", VERSION)).isEqualTo("TLSv1.3");
        assertThat(home.value("ssl_max_protocol_version=TLSv1.2 sslsni=0", VERSION))
                .isEqualTo("TLSv1.2");
        assertThat(home.value("sslmode=allow", VERSION)).isEqualTo("plain");
        assertThat(home.value("sslmode=disable", VERSION)).isEqualTo("plain");
    }

    @Test
    void abortsWhileAWriteIsStuck() throws Exception {
        Connection connection = home.parse("sslmode=require").open();
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TEMP TABLE slow (a text CHECK (pg_sleep(600) IS NULL))");
        }
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY slow FROM STDIN");
        byte[] rows = "a\n".repeat(1 << 15).getBytes(UTF_8);
        AtomicLong written = new AtomicLong();
        FutureTask<Void> writer = new FutureTask<>(() -> {
            while (true) {
                copy.writeToCopy(rows, 0, rows.length);
                written.incrementAndGet();
            }
        });
        new Thread(writer).start();
        long seen;
        do {
            seen = written.get();
            Thread.sleep(200);
        } while (seen == 0 || seen != written.get());
        assertTimeoutPreemptively(Duration.ofSeconds(20), () -> connection.abort(Runnable::run));
        assertThatThrownBy(writer::get).hasCauseInstanceOf(SQLException.class);
    }

    @Test
    void startsTlsDirectlyWhereTheServerCan() {
        String direct = "sslnegotiation=direct sslmode=verify-full" + right;
        if (server.majorVersion() >= 17) {
            assertThat(home.value(direct, VERSION)).startsWith("TLS");
        } else {
            assertThat(home.openFailure(direct)).hasMessageContaining("SSL error");
        }
    }

    @Test
    void verifyFullChecksTheAuthorityAndTheName() {
        assertThat(home.value("sslmode=verify-full" + right, VERSION)).startsWith("TLS");
        assertThat(home.openFailure("sslmode=verify-full" + wrong)).hasMessageContaining("certification path");
        assertThat(home.openFailure("sslmode=verify-full host=other.test" + right))
                .hasMessageContaining("does not match host name \"other.test\"");
        assertThat(home.value("sslmode=verify-ca host=other.test" + right, VERSION))
                .startsWith("TLS");
        assertThat(home.openFailure("sslmode=verify-ca")).hasMessageContaining("root.crt\" does not exist");
    }

    @Test
    void aRootFileIsUsedWheneverItExists() throws Exception {
        assertThat(home.value("sslmode=require", VERSION)).startsWith("TLS");
        home.write(".postgresql/root.crt", pem(new Authority("wrong").certificate));
        assertThat(home.openFailure("sslmode=require")).hasMessageContaining("certification path");
        assertThat(home.value("sslmode=prefer", VERSION)).isEqualTo("plain");
        assertThat(home.openFailure("sslmode=require sslrootcert=/no/such")).hasMessageContaining("does not exist");
    }

    @Test
    void systemMeansThePublicAuthorities() {
        assertThat(home.openFailure("sslrootcert=system")).hasMessageContaining("SSL error");
        home.environment().put("SSL_CERT_FILE", home.directory() + "/right.crt");
        assertThat(home.value("sslrootcert=system", VERSION)).startsWith("TLS");
    }

    @Test
    void refusesARevokedCertificate() throws Exception {
        String verify = "sslmode=verify-full" + right;
        home.write(".postgresql/root.crl", authority.revoke(authority.issue("another", Authority.keys("EC"))));
        assertThat(home.value(verify, VERSION)).startsWith("TLS");
        Path list = home.write("lists/0a1b2c3d.r0", authority.revoke(serverCertificate));
        assertThat(home.openFailure(verify + " sslcrl=" + list)).hasMessageContaining("revoked");
        assertThat(home.openFailure(verify + " sslcrldir=" + list.getParent())).hasMessageContaining("revoked");
    }

    @Test
    void refusesARevokedIntermediateThatTheRootFileHolds() throws Exception {
        Authority top = new Authority("top");
        X509Certificate intermediate = top.certify(authority, 1);
        X509Certificate unused = top.issue("unused", Authority.keys("EC"));
        Path roots = home.write(".postgresql/root.crt", pem(intermediate));
        assertThat(home.value("sslmode=verify-full", VERSION)).startsWith("TLS");
        Files.writeString(roots, pem(intermediate) + pem(top.certificate));
        home.write(".postgresql/root.crl", authority.revoke(unused) + top.revoke(unused));
        assertThat(home.value("sslmode=verify-full", VERSION)).startsWith("TLS");
        home.write(".postgresql/root.crl", authority.revoke(unused) + top.revoke(intermediate));
        assertThat(home.openFailure("sslmode=verify-full")).hasMessageContaining("SSL error");
    }

    @Test
    void doesNotTrustAnExpiredRoot() throws Exception {
        String expired = pem(authority.certify(authority, -1));
        home.write(".postgresql/root.crt", expired);
        assertThat(home.openFailure("sslmode=verify-full")).hasMessageContaining("expired");
        home.write(".postgresql/root.crt", expired + pem(authority.certificate));
        assertThat(home.value("sslmode=verify-full", VERSION)).startsWith("TLS");
    }

    @Test
    void readsRootsAndListsAsEditorsSaveThem() throws Exception {
        String list = authority.revoke(authority.issue("another", Authority.keys("EC")));
        home.write(".postgresql/root.crt", "\uFEFF" + pem(authority.certificate).replace("\n", " \r\n"));
        home.write(".postgresql/root.crl", "\uFEFF" + list.replace("\n", " \r\n"));
        assertThat(home.value("sslmode=verify-full", VERSION)).startsWith("TLS");
        home.write(".postgresql/root.crl", "no list");
        assertThat(home.openFailure("sslmode=verify-full")).hasMessageContaining("root.crl");
    }

    @Test
    void channelBindingNeedsScramOverTls() {
        String bound = "channel_binding=require user=bound password=Zq";
        assertThat(home.value(bound, "SELECT user")).isEqualTo("bound");
        assertThat(home.openFailure(bound + " sslmode=disable").getMessage()).containsIgnoringCase("channel binding");
        assertThat(home.openFailure("channel_binding=require").getMessage()).containsIgnoringCase("channel binding");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC"})
    void logsInWithEveryFormOfKey(String algorithm) throws Exception {
        KeyPair keys = Authority.keys(algorithm);
        X509Certificate certificate = authority.issue("holder", keys);
        home.write(".postgresql/postgresql.crt", pem(certificate));
        String holder = "user=holder sslcertmode=require sslpassword=Zq";
        for (Object key : new Object[] {keys.getPrivate(), new JcaPKCS8Generator(keys.getPrivate(), null)}) {
            home.write(".postgresql/postgresql.key", pem(key));
            assertThat(home.value(holder, "SELECT user")).isEqualTo("holder");
        }

        Path both = home.write("both.pem", (encrypted(keys) + pem(certificate)).replace("\n", "\r\n"));
        String named = holder + " sslcert=" + both + " sslkey=" + both;
        assertThat(home.value(named, "SELECT user")).isEqualTo("holder");
        assertThat(Home.everything(home.openFailure(named + " sslpassword=Zqq")))
                .contains("could not load private key file")
                .doesNotContain("Zq");

        KeyStore bundle = KeyStore.getInstance("PKCS12");
        bundle.load(null, null);
        bundle.setKeyEntry("user", keys.getPrivate(), "Zq".toCharArray(), new Certificate[] {certificate});
        Path file = home.write("bundle.p12", "");
        try (OutputStream out = Files.newOutputStream(file)) {
            bundle.store(out, "Zq".toCharArray());
        }
        assertThat(home.value(holder + " sslkey=" + file, "SELECT user")).isEqualTo("holder");
    }

    /** As {@code openssl pkcs8 -topk8} does by default. */
    private static String encrypted(KeyPair keys) throws Exception {
        return pem(new JcaPKCS8Generator(
                keys.getPrivate(),
                new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                        .setProvider(new BouncyCastleProvider())
                        .setPRF(new AlgorithmIdentifier(PKCSObjectIdentifiers.id_hmacWithSHA256, DERNull.INSTANCE))
                        .setPassword("Zq".toCharArray())
                        .build()));
    }

    @Test
    void saysWhatIsWrongWithAClientCertificate() throws Exception {
        assertThat(home.openFailure("user=holder")).hasMessageContaining("requires a valid client certificate");
        assertThat(home.openFailure("sslcertmode=require")).hasMessageContaining("without a client certificate");
        assertThat(home.openFailure("sslcert=/no/such")).hasMessageContaining("could not read \"/no/such\"");

        KeyPair keys = Authority.keys("EC");
        home.write(".postgresql/postgresql.crt", pem(authority.issue("holder", keys)));
        home.write(".postgresql/postgresql.key", pem(Authority.keys("EC").getPrivate()));
        assertThat(home.openFailure("user=holder").describe()).contains("not this certificate's key");
        home.write(".postgresql/postgresql.key", pem(keys.getPrivate()), "rw-r--r--");
        assertThat(home.openFailure("user=holder")).hasMessageContaining("group or world access");
        assertThat(home.openFailure("user=holder sslcertmode=disable")).hasMessageContaining("requires a valid");
    }
}
