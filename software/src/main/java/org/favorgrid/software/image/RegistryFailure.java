package org.favorgrid.software.image;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.api.client.http.HttpResponseException;
import com.google.cloud.tools.jib.api.RegistryAuthenticationFailedException;
import com.google.cloud.tools.jib.image.json.UnknownManifestFormatException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.http.conn.ConnectTimeoutException;

/** A registry did not give what was asked. It is told in words of our own, since those of the library may hold a token. */
final class RegistryFailure extends IOException {
    private static final int UNAUTHORIZED = 401;
    private static final int FORBIDDEN = 403;
    private static final int NOT_FOUND = 404;
    private static final int TOO_MANY_REQUESTS = 429;

    RegistryFailure(IOException cause) {
        super(cause);
    }

    /** Some registries say that a private image does not exist, and some allow more pulls to those who log in. */
    boolean mayNeedCredentials() {
        return Set.of(UNAUTHORIZED, FORBIDDEN, NOT_FOUND, TOO_MANY_REQUESTS).contains(status());
    }

    /**
     * Gives the cause and the remedy.
     *
     * @param credentials the file whose credentials were used
     * @param pinned whether an earlier run's digest was asked for in place of the tag
     */
    String explain(String registry, Optional<Path> credentials, boolean pinned) {
        String host = registry.replace("registry-1.docker.io", "docker.io");
        String login = "`docker login " + host + "`";
        return switch (status()) {
            case UNAUTHORIZED, FORBIDDEN ->
                credentials
                        .map(file -> host + " refused the credentials from " + file
                                + ", or has no such image. Check its name, or run " + login + " again")
                        .orElse(host
                                + " has no such image, or gives it only to those who log in. Check its name, or run "
                                + login);
            case NOT_FOUND ->
                pinned
                        ? host
                                + " no longer has the version with which this job began. Start the job again with --fresh"
                        : host + " has no such image or tag. Check its name";
            case TOO_MANY_REQUESTS -> host + " allows no more pulls for now. Try again later, or run " + login;
            case 0 -> withoutStatus(host);
            default ->
                host + " answered with HTTP status " + status()
                        + ". Check that it is a registry, with a certificate that Java trusts, or try again later";
        };
    }

    private String withoutStatus(String host) {
        // That class is not public.
        if (ExceptionUtils.getRootCause(this).getClass().getSimpleName().equals("UnexpectedBlobDigestException")) {
            return ImageDocuments.DAMAGED;
        }
        if (has(UnknownManifestFormatException.class) || has(JsonProcessingException.class)) {
            return "what " + host + " has under this name is not a container image. Check its name";
        }
        if (has(CertificateException.class)) {
            return "the certificate of " + host
                    + " is not trusted. Add its authority to the certificates that Java trusts, or name an archive";
        }
        String cause;
        if (has(UnknownHostException.class)) {
            cause = "a host's name is not known";
        } else if (has(SocketTimeoutException.class) || has(ConnectTimeoutException.class)) {
            cause = "no answer came in time";
        } else if (has(ConnectException.class)) {
            cause = "the connection was refused";
        } else if (has(SSLException.class)) {
            cause = "no TLS connection could be made";
        } else {
            cause = has(RegistryAuthenticationFailedException.class) ? "it gave no token" : "the connection broke";
        }
        return host + " cannot be reached: " + cause
                + ". Check its name, the network and HTTPS_PROXY, or name an archive that `docker save` wrote";
    }

    /** Zero if no answer came. */
    private int status() {
        var answer = ExceptionUtils.throwableOfType(this, HttpResponseException.class);
        return answer == null ? 0 : answer.getStatusCode();
    }

    private boolean has(Class<? extends Throwable> cause) {
        return ExceptionUtils.indexOfType(this, cause) >= 0;
    }
}
