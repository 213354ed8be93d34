package org.favorgrid.web.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.favorgrid.protocol.JobId;

/**
 * Makes and checks the secret with which a link shows one job in full, and allows no change. The secret follows a
 * {@code #}, which browsers never send, so it reaches no log, no Referer and no chat's preview. The page's script sends
 * it in a header.
 */
public final class JobLinks {
    private static final String ALGORITHM = "HmacSHA256";
    private static final String SCHEME = "Bearer ";
    private static final int SECRET_BYTES = 16;
    private static final int TAG_BYTES = 8;

    private final SecretKeySpec key;

    public JobLinks(String key) {
        this.key = new SecretKeySpec(key.getBytes(UTF_8), ALGORITHM);
    }

    /** The secret that a request carries, unless it has crossed the network in the clear. */
    public static Optional<String> secretIn(Context request) {
        return Optional.ofNullable(request.header("Authorization"))
                .filter(header -> header.startsWith(SCHEME) && RequestGuard.isPrivate(request))
                .map(header -> header.substring(SCHEME.length()));
    }

    /** The path of the job's page, with its secret. Starting afresh changes the token, and so withdraws the link. */
    public String pathOf(JobId job) {
        return "/jobs/" + JobId.shortId(job.token()) + "#" + secretOf(job);
    }

    public boolean opens(String secret, JobId job) {
        return MessageDigest.isEqual(secret.getBytes(UTF_8), secretOf(job).getBytes(UTF_8));
    }

    /** Tells the job from other users' jobs with the same id, and says nothing of its user. */
    public String ownerTag(JobId job) {
        return digest("owner/" + job.owner() + "/" + JobId.shortId(job.token()), TAG_BYTES);
    }

    private String secretOf(JobId job) {
        return digest("link/" + job.owner() + "/" + job.token(), SECRET_BYTES);
    }

    private String digest(String text, int bytes) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)), 0, bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
