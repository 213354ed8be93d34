package org.favorgrid.web.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.ForbiddenResponse;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.math.NumberUtils;
import org.favorgrid.peer.members.LoginTokens;

/**
 * The tokens of one session's forms. Each holds a secret that no other site can know, and a serial number that works
 * once, so a form that is sent twice acts once.
 */
public final class FormTokens {
    /** Does what a form asks for. */
    public interface Submission {
        LoginSession.Notice take() throws IOException;
    }

    private static final int MAX_REMEMBERED = 200;

    private final String secret = LoginTokens.newSecret() + ".";
    private final AtomicLong issued = new AtomicLong();
    private final NavigableMap<Long, LoginSession.Notice> outcomes = new TreeMap<>();

    /** Tokens up to this number may have been used, though their outcomes are forgotten. */
    private long forgotten;

    public String issue() {
        return secret + issued.incrementAndGet();
    }

    /**
     * Takes the submission if the token is new. Otherwise it returns the first outcome again, since after a double click
     * the browser shows only the second answer.
     */
    public synchronized LoginSession.Notice redeem(String token, Submission submission) throws IOException {
        int dot = token.indexOf('.') + 1;
        long serial = NumberUtils.toLong(token.substring(dot));
        if (!MessageDigest.isEqual(token.substring(0, dot).getBytes(UTF_8), secret.getBytes(UTF_8))
                || serial <= forgotten
                || serial > issued.get()) {
            throw new ForbiddenResponse("That form is out of date, so nothing was changed. Load its page again.");
        }
        LoginSession.Notice first = outcomes.get(serial);
        if (first != null) {
            return new LoginSession.Notice(
                    first.good(), first.text() + " The form came twice, and was taken once.", first.command());
        }
        outcomes.put(
                serial,
                new LoginSession.Notice(false, "The peer did not finish. Check whether the change was made.", ""));
        try {
            LoginSession.Notice outcome = submission.take();
            outcomes.put(serial, outcome);
            return outcome;
        } finally {
            if (outcomes.size() > MAX_REMEMBERED) {
                forgotten = outcomes.pollFirstEntry().getKey();
            }
        }
    }
}
