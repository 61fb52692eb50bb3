package io.pgcmp.internal.libpq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertStore;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.logging.Logger;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.StandardConstants;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.postgresql.ssl.NonValidatingFactory;
import org.postgresql.ssl.PGjdbcHostnameVerifier;

/** TLS as libpq's options describe it. Costly to set up, so it is made only once a server has agreed to TLS. */
final class TlsContext {
    private static final Logger VERIFIER_LOG = Logger.getLogger(PGjdbcHostnameVerifier.class.getName());

    static {
        // It would print every mismatch to the console; requireName reports them.
        VERIFIER_LOG.setUseParentHandlers(false);
    }

    private final ConnectionSettings settings;
    private final SSLSocketFactory factory;

    TlsContext(ConnectionSettings settings) {
        this.settings = settings;
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(ClientKey.load(settings), trust(), null);
            factory = context.getSocketFactory();
        } catch (GeneralSecurityException | IOException e) {
            throw new PgcmpException("could not set up TLS: " + e, e);
        }
    }

    SSLSocket wrap(Socket plain, String host, int port) throws IOException {
        SSLSocket socket = (SSLSocket) factory.createSocket(plain, host, port, true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setProtocols(
                Arrays.stream(parameters.getProtocols()).filter(this::allows).toArray(String[]::new));
        parameters.setServerNames(settings.is(ConnectionKeyword.SSLSNI, "0") ? List.of() : serverNames(host));
        socket.setSSLParameters(parameters);
        return socket;
    }

    /** Any name but an address, as libpq sends it. By itself Java leaves out one without a dot, or with an underscore. */
    private static List<SNIServerName> serverNames(String host) {
        byte[] name = host.replaceFirst("\\.$", "").getBytes(UTF_8);
        return host.matches("[0-9.]*|.*:.*")
                ? List.of()
                : List.of(new SNIServerName(StandardConstants.SNI_HOST_NAME, name) {});
    }

    /** The protocols' names sort by age. */
    private boolean allows(String protocol) {
        String newest = settings.get(ConnectionKeyword.SSL_MAX_PROTOCOL_VERSION);
        return protocol.compareTo(settings.get(ConnectionKeyword.SSL_MIN_PROTOCOL_VERSION)) >= 0
                && (newest.isEmpty() || protocol.compareTo(newest) <= 0);
    }

    /** Returns true or throws, since the driver's own refusal does not say what is wrong. */
    static boolean requireName(String host, SSLSession session) {
        try {
            // The verifier compares addresses as text, so an IPv6 address must be spelt as Java spells it.
            String name = host.contains(":") ? InetAddress.getByName(host).getHostAddress() : host;
            if (PGjdbcHostnameVerifier.INSTANCE.verify(name, session)) {
                return true;
            }
        } catch (UnknownHostException e) {
            throw PgcmpException.io("read the host's address", e);
        }
        throw new PgcmpException("the server's certificate does not match host name \"" + host + "\"");
    }

    private TrustManager[] trust() throws GeneralSecurityException, IOException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        Path roots = settings.file(ConnectionKeyword.SSLROOTCERT, ".postgresql/root.crt");
        boolean revokes = settings.has(ConnectionKeyword.SSLCRL) || settings.has(ConnectionKeyword.SSLCRLDIR);
        if (settings.is(ConnectionKeyword.SSLROOTCERT, "system")) {
            String bundle = settings.variable("SSL_CERT_FILE");
            if (bundle.isEmpty()) {
                if (revokes) {
                    throw new PgcmpException("a revocation list needs a root certificate file");
                }
                trust.init((KeyStore) null);
                return trust.getTrustManagers();
            }
            roots = Path.of(bundle);
        }
        if (Files.exists(roots)) {
            trust.init(new CertPathTrustManagerParameters(pathRules(roots)));
            return trust.getTrustManagers();
        }
        if (settings.get(ConnectionKeyword.SSLMODE).startsWith("verify")
                || settings.has(ConnectionKeyword.SSLROOTCERT)
                || revokes) {
            throw new PgcmpException("root certificate file \"" + roots + "\" does not exist")
                    .hint("Name the file with sslrootcert, or trust the public authorities with sslrootcert=system.");
        }
        return new TrustManager[] {new NonValidatingFactory.NonValidatingTM()};
    }

    private PKIXBuilderParameters pathRules(Path roots) throws GeneralSecurityException, IOException {
        List<X509Certificate> certificates = PemBlock.certificates(roots);
        Set<TrustAnchor> anchors = anchors(certificates);
        if (anchors.isEmpty()) {
            throw new PgcmpException("every root certificate in \"" + roots + "\" has expired");
        }
        List<Path> files = revocationFiles();
        List<Object> known = new ArrayList<>(certificates);
        files.forEach(file -> known.addAll(PemBlock.revocationLists(file)));
        PKIXBuilderParameters rules = new PKIXBuilderParameters(anchors, null);
        rules.setRevocationEnabled(!files.isEmpty() || settings.has(ConnectionKeyword.SSLCRLDIR));
        rules.addCertStore(CertStore.getInstance("Collection", new CollectionCertStoreParameters(known)));
        return rules;
    }

    /** Java checks neither an anchor's dates nor whether it is revoked, so one whose issuer is here too is none. */
    private static Set<TrustAnchor> anchors(List<X509Certificate> certificates) {
        Set<X500Principal> names = certificates.stream()
                .map(X509Certificate::getSubjectX500Principal)
                .collect(toSet());
        return certificates.stream()
                .filter(each -> each.getIssuerX500Principal().equals(each.getSubjectX500Principal())
                        || !names.contains(each.getIssuerX500Principal()))
                .filter(each -> each.getNotAfter().toInstant().isAfter(Instant.now()))
                .map(each -> new TrustAnchor(each, null))
                .collect(toSet());
    }

    private List<Path> revocationFiles() throws IOException {
        List<Path> files = new ArrayList<>();
        Path file = settings.file(ConnectionKeyword.SSLCRL, ".postgresql/root.crl");
        if (settings.has(ConnectionKeyword.SSLCRL)
                || (!settings.has(ConnectionKeyword.SSLCRLDIR) && Files.exists(file))) {
            files.add(file);
        }
        if (settings.has(ConnectionKeyword.SSLCRLDIR)) {
            // The names that "openssl rehash" gives to revocation lists.
            try (DirectoryStream<Path> hashed =
                    Files.newDirectoryStream(Path.of(settings.get(ConnectionKeyword.SSLCRLDIR)), "*.r[0-9]*")) {
                hashed.forEach(files::add);
            }
        }
        return files;
    }
}
