package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.PendingKey;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.Role;

/** Turns an invitation into a certificate, and keeps a certificate fresh. A private key never leaves its machine. */
public final class Enrolment {
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(30);
    /** Room for the chains of a thousand labs. */
    private static final int ANSWER_BYTES = 32 << 20;

    private Enrolment() {}

    /** Joins as a worker or user, and saves the credentials. Safe to repeat after a crash. */
    public static Credentials joinAsMember(Invitation invitation, Path credentialsFile) {
        return joinAsMember(invitation, credentialsFile, "");
    }

    /** The same, with the name that a worker would like if the invitation is for many, or that of a user's machine; or empty. */
    public static Credentials joinAsMember(Invitation invitation, Path credentialsFile, String name) {
        if (invitation.role() == Role.PEER) {
            throw new FavorException(
                    "This invitation is for a lab. Use it with 'favor peer init NAME --join', or ask for another.");
        }
        PendingKey key = PendingKey.forMember(invitation, credentialsFile);
        return join(invitation, key, name, "", answer -> key.becomeMember(answer.chainPem()));
    }

    /** Says whether joining failed only because no answer came, so that a later try may succeed. */
    public static boolean mayPass(FavorException failure) {
        return failure.getCause() instanceof IOException cause && !(cause instanceof RefusedException);
    }

    /** Joins as a lab that others reach at the given address, and saves its authority. Safe to repeat after a crash. */
    public static JoinedGrid joinAsLab(Invitation invitation, String name, Address listen, Path authorityFile) {
        if (invitation.role() != Role.PEER) {
            throw new FavorException(
                    "This invitation is not for a lab. Ask for one from 'favor peer invite lab NAME'.");
        }
        if (!MemberNames.isValid(name)) {
            throw new FavorException("'" + name + "' cannot name a lab. Use " + MemberNames.RULE + ".");
        }
        PendingKey key = PendingKey.forLab(invitation, authorityFile);
        return join(
                invitation,
                key,
                name,
                listen.toString(),
                answer -> new JoinedGrid(key.becomeLab(answer.chainPem()), answer.labs()));
    }

    /**
     * Renews and saves credentials that are past half their life. If that fails while they are still valid, they are
     * returned as they are, for a later try.
     */
    public static Credentials renewIfDue(Credentials credentials, Path file) {
        Instant now = Instant.now();
        if (!credentials.dueForRenewal(now)) {
            return credentials;
        }
        try {
            var peer = new PeerLocator(credentials, file).reach(PeerClient.of(credentials));
            Credentials renewed = credentials.withChain(
                    post(peer, HttpPaths.RENEW, new byte[0]).chainPem());
            renewed.save(file);
            return renewed;
        } catch (IOException | IllegalArgumentException | FavorException e) {
            if (credentials.chain().isValidAt(now)) {
                return credentials;
            }
            throw new FavorException(
                    "The certificate in " + file + " has expired and could not be renewed: " + sentence(e)
                            + " Try again when the peer runs, or join with a new invitation.",
                    e);
        }
    }

    private static <T> T join(
            Invitation invitation, PendingKey key, String name, String address, Function<EnrolmentReply, T> keep) {
        Base64.Encoder base64 = Base64.getEncoder();
        var application = new EnrolmentJson.Application(
                invitation.role(),
                name,
                base64.encodeToString(key.publicKey().getEncoded()),
                base64.encodeToString(key.proof()),
                address);
        var peer =
                PeerClient.of(invitation).reach(invitation.lab(), invitation.contact(), relay -> "in the invitation");
        try {
            return keep.apply(post(peer, HttpPaths.JOIN, EnrolmentJson.write(application)));
        } catch (RefusedException e) {
            // The admission policy's own refusals are sentences, with their remedy.
            String reason = ExceptionMessages.of(e);
            throw new FavorException(
                    reason.endsWith(".") ? reason : "Cannot join: " + sentence(e) + " Ask the lab's operator.", e);
        } catch (IOException e) {
            throw new FavorException(
                    "Cannot join: " + sentence(e)
                            + " Check that the peer runs and issued this invitation, then try again.",
                    e);
        } catch (IllegalArgumentException e) {
            throw new FavorException(
                    "Cannot join, since the peer's answer is unusable: " + sentence(e) + " Ask the lab's operator.", e);
        }
    }

    private static EnrolmentReply post(CompletableFuture<PeerEndpoint> found, String path, byte[] body)
            throws IOException {
        PeerEndpoint peer = LinkThreads.waitForPeer(found);
        HttpRequest request = peer.request(path)
                .timeout(ANSWER_WAIT)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                .build();
        HttpResponse<byte[]> response;
        try {
            response = LinkThreads.waitFor(peer.http()
                    .sendAsync(request, Enrolment::boundedBody)
                    .orTimeout(ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS));
        } catch (IOException e) {
            throw peer.explain(e);
        }
        if (response.statusCode() != HttpPaths.OK) {
            throw HttpPaths.failure(response.statusCode(), response.headers());
        }
        return EnrolmentJson.read(response.body(), EnrolmentReply.class);
    }

    /** An answer of unknown or excessive length reads as empty. */
    private static HttpResponse.BodySubscriber<byte[]> boundedBody(HttpResponse.ResponseInfo response) {
        long length = response.headers().firstValueAsLong("Content-Length").orElse(-1);
        return length >= 0 && length <= ANSWER_BYTES
                ? HttpResponse.BodySubscribers.ofByteArray()
                : HttpResponse.BodySubscribers.replacing(new byte[0]);
    }

    private static String sentence(Exception failure) {
        String reason = ExceptionMessages.of(failure);
        return reason.endsWith(".") ? reason : reason + ".";
    }
}
