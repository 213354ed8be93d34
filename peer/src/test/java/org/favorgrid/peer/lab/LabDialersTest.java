package org.favorgrid.peer.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.reach.LabRoutes;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.AdmissionPolicy;
import org.favorgrid.transport.link.Enrolment;
import org.favorgrid.transport.link.EnrolmentReply;
import org.favorgrid.transport.link.EnrolmentRequest;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.LinkServer;
import org.favorgrid.transport.link.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabDialersTest {
    private final CountDownLatch bothDialling = new CountDownLatch(2);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @TempDir
    Path root;

    /** A lab that answers no dial until the other has one waiting too, and like a peer keeps the link it heard of last. */
    private final class Side implements AdmissionPolicy, LinkHandler, AutoCloseable {
        final LabAuthority authority;
        final LabDialers dialers;
        final List<Link> opened = new CopyOnWriteArrayList<>();
        final List<Link> open = new CopyOnWriteArrayList<>();
        private final LinkServer server;

        Side(LabAuthority authority, Address address) {
            this.authority = authority;
            Credentials key = authority.issue(Role.PEER, authority.lab().name(), address);
            dialers = new LabDialers(new LabRoutes(() -> key, address, LabId::hex), this, (lab, why) -> {}, timer);
            server = LinkServer.start(address, key, this, dialers.accepting());
        }

        @Override
        public Optional<String> refusal(Identity who, String keyFingerprint, LabChain lab) {
            bothDialling.countDown();
            await().pollInterval(Duration.ofMillis(1)).until(() -> bothDialling.getCount() == 0);
            return Optional.empty();
        }

        @Override
        public boolean knowsInvitation(String id) {
            return true;
        }

        @Override
        public EnrolmentReply redeem(String invitationId, EnrolmentRequest applicant) {
            return new EnrolmentReply(authority.admit(applicant.name(), applicant.key()), List.of());
        }

        @Override
        public String renew(Identity who, PublicKey key) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void opened(Link link) {
            open.forEach(older -> older.close("a newer link replaced this one"));
            opened.add(link);
            open.add(link);
        }

        @Override
        public void received(Link link, List<Message> messages) {}

        @Override
        public void closed(Link link, String reason) {
            open.remove(link);
        }

        @Override
        public InputStream serve(Link link, BlobRequest request) throws IOException {
            throw new IOException("it has no files");
        }

        @Override
        public void close() {
            dialers.close();
            server.close();
        }
    }

    @Test
    void labsThatDialEachOtherAtOnceAgreeOnOneLink() {
        var first = new Address(
                "127.0.0.1",
                Ports.firstFree(17_100 + (int) (ProcessHandle.current().pid() % 100) * 2, 2));
        var second = new Address("127.0.0.1", first.port() + 1);
        try (var alpha = new Side(LabAuthority.found("alpha"), first)) {
            Invitation invitation =
                    Invitation.create(Role.PEER, first, alpha.authority.lab().id());
            try (var beta = new Side(
                    Enrolment.joinAsLab(invitation, "beta", second, root.resolve("lab.key"))
                            .authority(),
                    second)) {
                alpha.dialers.want(beta.authority.lab().id(), LabContact.at(second));
                beta.dialers.want(alpha.authority.lab().id(), LabContact.at(first));

                await().atMost(Duration.ofMinutes(1))
                        .during(Duration.ofSeconds(1))
                        .until(() -> alpha.open.size() == 1 && beta.open.size() == 1);

                assertThat(alpha.opened).hasSizeLessThanOrEqualTo(2);
                assertThat(beta.opened).hasSizeLessThanOrEqualTo(2);
            }
        } finally {
            timer.shutdownNow();
        }
    }
}
