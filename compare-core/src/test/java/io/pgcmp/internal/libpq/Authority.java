package io.pgcmp.internal.libpq;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.atomic.AtomicLong;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate authority made on the spot, so that no key is committed and nothing expires. */
final class Authority {
    private static final AtomicLong SERIALS = new AtomicLong();

    private final KeyPair keys = keys("EC");
    private final X500Name name;
    final X509Certificate certificate;

    Authority(String commonName) throws Exception {
        name = new X500Name("CN=" + commonName);
        certificate = issue(commonName, keys);
    }

    static KeyPair keys(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(algorithm.equals("RSA") ? 2048 : 256);
        return generator.generateKeyPair();
    }

    X509Certificate issue(String commonName, KeyPair subject) throws Exception {
        return issue(commonName, subject, subject.equals(keys), 1);
    }

    /** Another certificate for an authority's name and key, which ends in so many days. */
    X509Certificate certify(Authority other, int days) throws Exception {
        return issue(other.name.toString().substring("CN=".length()), other.keys, true, days);
    }

    private X509Certificate issue(String commonName, KeyPair subject, boolean signs, int days) throws Exception {
        var builder = new JcaX509v3CertificateBuilder(
                        name,
                        BigInteger.valueOf(SERIALS.incrementAndGet()),
                        day(-2),
                        day(days),
                        new X500Name("CN=" + commonName),
                        subject.getPublic())
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(signs))
                .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(new GeneralName(GeneralName.dNSName, commonName)));
        return new JcaX509CertificateConverter().getCertificate(builder.build(signer()));
    }

    String revoke(X509Certificate revoked) throws Exception {
        return pem(new X509v2CRLBuilder(name, day(-1))
                .setNextUpdate(day(1))
                .addCRLEntry(revoked.getSerialNumber(), day(-1), CRLReason.keyCompromise)
                .build(signer()));
    }

    /** A bare private key comes out in OpenSSL's traditional form: PKCS#1 or SEC 1. */
    static String pem(Object content) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(content);
        }
        return text.toString();
    }

    private ContentSigner signer() throws Exception {
        return new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate());
    }

    private static Date day(int offset) {
        return Date.from(Instant.now().plus(Duration.ofDays(offset)));
    }
}
