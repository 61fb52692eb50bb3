package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import org.postgresql.ssl.BaseX509KeyManager;

/** Loads the client's certificate and private key. pgjdbc's own loaders take few of the forms that OpenSSL writes. */
final class ClientKey {
    static final String CONVERSION = "Convert the key with: openssl pkcs8 -topk8 -v2 aes256 -in OLD -out NEW";

    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_ZERO = {0x02, 1, 0};

    private ClientKey() {}

    static KeyManager[] load(ConnectionSettings settings) {
        Path certificateFile = settings.file(ConnectionKeyword.SSLCERT, ".postgresql/postgresql.crt");
        Path keyFile = settings.file(ConnectionKeyword.SSLKEY, ".postgresql/postgresql.key");
        boolean named = settings.has(ConnectionKeyword.SSLCERT) || settings.has(ConnectionKeyword.SSLKEY);
        if (settings.is(ConnectionKeyword.SSLCERTMODE, "disable") || !(named || Files.exists(certificateFile))) {
            return new KeyManager[0];
        }
        char[] password = settings.get(ConnectionKeyword.SSLPASSWORD).toCharArray();
        try {
            KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
            factory.init(store(certificateFile, keyFile, password), password);
            return factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new PgcmpException("could not load private key file \"" + keyFile + "\"", e)
                    .detail("It is not this certificate's key, sslpassword is wrong or missing, or Java does not"
                            + " know its cipher.")
                    .hint(CONVERSION);
        }
    }

    private static KeyStore store(Path certificateFile, Path keyFile, char[] password)
            throws GeneralSecurityException, IOException {
        if (keyFile.toString().matches("(?i).*\\.(p12|pfx)")) {
            KeyStore bundle = KeyStore.getInstance("PKCS12");
            bundle.load(new ByteArrayInputStream(UserFiles.bytes(keyFile)), password);
            return bundle;
        }
        List<X509Certificate> chain = PemBlock.certificates(certificateFile);
        PemBlock block = PemBlock.read(keyFile, "PRIVATE KEY").get(0);
        try {
            BaseX509KeyManager.validateKeyFilePermissions(keyFile);
        } catch (SQLException e) {
            throw new PgcmpException(String.valueOf(e.getMessage()), e);
        }
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        PrivateKey key = key(block, chain.get(0).getPublicKey(), password);
        requirePair(key, chain.get(0).getPublicKey());
        store.setKeyEntry("client", key, password, chain.toArray(new Certificate[0]));
        return store;
    }

    /** Given another certificate's key, the server would hang up without a reason. */
    private static void requirePair(PrivateKey key, PublicKey publicKey) throws GeneralSecurityException {
        String algorithm = SIGNATURES.get(key.getAlgorithm());
        if (algorithm != null) {
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(publicKey);
            if (!signature.verify(signed)) {
                throw new SignatureException("the key does not match the certificate");
            }
        }
    }

    private static PrivateKey key(PemBlock block, PublicKey publicKey, char[] password)
            throws GeneralSecurityException, IOException {
        KeyFactory factory = KeyFactory.getInstance(publicKey.getAlgorithm());
        if (block.label.startsWith("RSA") || block.label.startsWith("EC")) {
            // PKCS#8 is these older forms with the algorithm before them, and the public key names the algorithm.
            byte[] wrapped = der(SEQUENCE, VERSION_ZERO, algorithm(publicKey), der(OCTET_STRING, block.content));
            return factory.generatePrivate(new PKCS8EncodedKeySpec(wrapped));
        }
        try {
            return factory.generatePrivate(new PKCS8EncodedKeySpec(block.content));
        } catch (InvalidKeySpecException notPlain) {
            return factory.generatePrivate(decrypt(new EncryptedPrivateKeyInfo(block.content), password));
        }
    }

    private static PKCS8EncodedKeySpec decrypt(EncryptedPrivateKeyInfo key, char[] password)
            throws GeneralSecurityException {
        // Java 17 names the cipher of a PBES2 key only in the text of its parameters.
        String name = key.getAlgName().equals("PBES2") ? String.valueOf(key.getAlgParameters()) : key.getAlgName();
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(
                Cipher.DECRYPT_MODE,
                SecretKeyFactory.getInstance(name).generateSecret(new PBEKeySpec(password)),
                key.getAlgParameters());
        return key.getKeySpec(cipher);
    }

    /** The first element of the key's outer sequence; for RSA and named curves its length takes one byte. */
    private static byte[] algorithm(PublicKey key) {
        byte[] encoded = key.getEncoded();
        int start = 2 + (encoded[1] < 0 ? encoded[1] & 0x7f : 0);
        return Arrays.copyOfRange(encoded, start, start + 2 + encoded[start + 1]);
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteBuffer element = ByteBuffer.allocate(4 + length).put((byte) tag);
        if (length > 0xff) {
            element.put((byte) 0x82).put((byte) (length >> 8));
        } else if (length > 0x7f) {
            element.put((byte) 0x81);
        }
        element.put((byte) length);
        Arrays.stream(parts).forEach(element::put);
        return Arrays.copyOf(element.array(), element.position());
    }
}
