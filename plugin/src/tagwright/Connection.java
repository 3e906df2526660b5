package tagwright;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.settings.SettingsException;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.core.common.settings.SecureString;
import org.opensearch.threadpool.Scheduler;
import org.opensearch.threadpool.ThreadPool;

/** HTTP to the address in tagwright.url and to no other: it follows no redirect and uses no proxy. */
final class Connection {
    /** Of one document's text, and of an answer. The service takes 20 MB. */
    static final int MAX_BYTES = 16 << 20;

    volatile TimeValue timeout;
    private final ThreadPool threads;
    private final URL url;
    private final String token;
    private final SSLSocketFactory tls;

    /** A wrong setting stops the node from starting, as the engine's own do. */
    Connection(Settings settings, Path config, ThreadPool threads) {
        this.threads = threads;
        timeout = TagwrightPlugin.TIMEOUT.get(settings);
        url = TagwrightPlugin.URL.get(settings).isEmpty() ? null : address(TagwrightPlugin.URL.get(settings));
        try (SecureString secret = TagwrightPlugin.TOKEN.get(settings)) {
            token = secret.toString().strip();
        }
        if (!token.matches("[!-~]*")) {
            throw new SettingsException("tagwright.token holds a space or a non-ASCII character, which a header cannot.");
        }
        String authority = TagwrightPlugin.CA_CERT.get(settings);
        tls = authority.isEmpty() ? null : trusting(config.resolve(authority));
    }

    byte[] post(ByteArrayOutputStream body) throws Failure {
        if (url == null) {
            throw new Failure("this node has no tagwright.url in its opensearch.yml", false);
        }
        return privileged(() -> {
            HttpURLConnection http = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
            // A socket's own timeouts cover neither a write that is never read nor an answer that drips.
            Scheduler.Cancellable deadline = threads.schedule(http::disconnect, timeout, ThreadPool.Names.GENERIC);
            try {
                return exchange(http, body);
            } finally {
                deadline.cancel();
            }
        });
    }

    private byte[] exchange(HttpURLConnection http, ByteArrayOutputStream body) throws IOException, Failure {
        if (tls != null && http instanceof HttpsURLConnection) {
            ((HttpsURLConnection) http).setSSLSocketFactory(tls);
        }
        http.setConnectTimeout((int) timeout.millis());
        http.setReadTimeout((int) timeout.millis());
        http.setInstanceFollowRedirects(false);
        http.setDoOutput(true);
        http.setRequestProperty("Content-Type", "application/x-ndjson");
        if (!token.isEmpty()) {
            http.setRequestProperty("Authorization", "Bearer " + token);
        }
        try (OutputStream out = http.getOutputStream()) {
            body.writeTo(out);
        }
        int status = http.getResponseCode();
        if (status != HttpURLConnection.HTTP_OK) {
            http.disconnect();
            String fix = status == HttpURLConnection.HTTP_UNAUTHORIZED ? ". Put its token in the keystore, as tagwright.token" : "";
            throw new Failure(url + " answered " + status + fix, true);
        }
        try (InputStream in = http.getInputStream()) {
            return in.readNBytes(MAX_BYTES);
        }
    }

    /** The plugin's permissions count only inside such a block. */
    @SuppressWarnings({ "deprecation", "removal" })
    private byte[] privileged(PrivilegedExceptionAction<byte[]> request) throws Failure {
        try {
            return java.security.AccessController.doPrivileged(request);
        } catch (PrivilegedActionException | RuntimeException error) {
            Throwable cause = error instanceof PrivilegedActionException ? error.getCause() : error;
            throw cause instanceof Failure ? (Failure) cause : new Failure("no answer from " + url + " (" + cause + ")", true);
        }
    }

    private static URL address(String setting) {
        try {
            if (setting.matches("https?://[^/@?#][^@?#]*")) {
                return URI.create(setting.replaceAll("/+$", "") + "/ingest").toURL();
            }
        } catch (IOException | IllegalArgumentException malformed) {
            // Reported below, and without the value, which may hold a password.
        }
        throw new SettingsException("tagwright.url has to be like https://host:8000. A token goes in the keystore, as tagwright.token.");
    }

    private static SSLSocketFactory trusting(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            for (Certificate certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                authorities.setCertificateEntry("authority-" + authorities.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (IOException | GeneralSecurityException | SecurityException error) {
            throw new SettingsException("tagwright.ca_cert has to name a PEM file in the config folder. Cannot read " + file, error);
        }
    }
}
