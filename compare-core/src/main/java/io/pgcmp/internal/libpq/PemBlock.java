package io.pgcmp.internal.libpq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgcmp.model.PgcmpException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CRL;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One block of a PEM file, which may mix certificates, keys and comments. */
final class PemBlock {
    private static final Pattern BLOCK = Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END ");

    final String label;
    final byte[] content;

    private PemBlock(String label, byte[] content) {
        this.label = label;
        this.content = content;
    }

    /** The blocks whose label ends in {@code kind}, at least one. A DER file is one block without a label. */
    static List<PemBlock> read(Path file, String kind) {
        byte[] bytes = UserFiles.bytes(file);
        List<PemBlock> blocks = new ArrayList<>();
        Matcher block = BLOCK.matcher(new String(bytes, ISO_8859_1));
        while (block.find()) {
            if (block.group(1).endsWith(kind)) {
                if (block.group(2).contains("Proc-Type:")) {
                    throw new PgcmpException("\"" + file + "\" has OpenSSL's old encryption, which is not supported")
                            .hint(ClientKey.CONVERSION);
                }
                blocks.add(new PemBlock(block.group(1), Base64.getMimeDecoder().decode(block.group(2))));
            }
        }
        return blocks.isEmpty() ? List.of(new PemBlock("", bytes)) : blocks;
    }

    static List<X509Certificate> certificates(Path file) {
        return decode(file, "CERTIFICATE", (factory, in) -> (X509Certificate) factory.generateCertificate(in));
    }

    static List<CRL> revocationLists(Path file) {
        return decode(file, "CRL", CertificateFactory::generateCRL);
    }

    private interface Decoder<T> {
        T decode(CertificateFactory factory, InputStream in) throws GeneralSecurityException;
    }

    private static <T> List<T> decode(Path file, String kind, Decoder<T> decoder) {
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            List<T> decoded = new ArrayList<>();
            for (PemBlock block : read(file, kind)) {
                decoded.add(decoder.decode(factory, new ByteArrayInputStream(block.content)));
            }
            return decoded;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new PgcmpException("\"" + file + "\" holds no valid " + kind + " block", e);
        }
    }
}
