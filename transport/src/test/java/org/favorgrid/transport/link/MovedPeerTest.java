package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.Labs;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.SignedContact;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Workers and users find their peer again after it has moved. */
class MovedPeerTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final LabAuthority alpha = LabAuthority.found("alpha");
    private final TestLinkServer before = new TestLinkServer(alpha, LinkSettings.DEFAULT);
    private final TestLinkServer after = new TestLinkServer(alpha, LinkSettings.DEFAULT);
    private final TestLinkServer beta = new TestLinkServer(Labs.admit(alpha, "beta"), LinkSettings.DEFAULT);
    private final Credentials ana = alpha.issue(Role.USER, "ana", before.address);
    private Path key;

    @BeforeEach
    void join(@TempDir Path folder) {
        key = folder.resolve("user.key");
        ana.save(key);
        before.server().offer("who", (user, request, answer) -> answer.write(1));
        after.server().offer("who", (user, request, answer) -> answer.write(2));
    }

    @AfterEach
    void stop() {
        List.of(before, after, beta).forEach(TestLinkServer::close);
    }

    @Test
    void aConnectedMemberLearnsAnAddressThatIsAnnouncedLaterAndGoesThere() {
        try (var member = new MemberConnection(key)) {
            var links = new RecordingHandler();
            member.stayConnected(links, failure -> {});
            await().atMost(PATIENCE).until(() -> !before.handler.links.isEmpty());

            before.server().announce(new AddressUpdate(List.of(after.address), List.of()));
            await().atMost(PATIENCE)
                    .until(() -> new PeerLocator(ana, key).addresses().contains(after.address));
            before.close();

            await().atMost(PATIENCE).until(() -> !after.handler.links.isEmpty());
            assertThat(after.handler.link().remote().name()).isEqualTo("ana");
        }
    }

    @Test
    void aUserWhoWasAwayAsksAnotherLabAndThenTriesTheNewAddressFirst() throws IOException {
        moveWhileBetaPassesOn(contactOf(alpha, after.address));

        assertThat(whoAnswers()).isEqualTo(2);
        assertThat(new PeerLocator(ana, key).addresses()).containsExactly(after.address, before.address);
    }

    @Test
    void aContactThatTheOwnLabDidNotSignIsNotFollowed() throws IOException {
        moveWhileBetaPassesOn(contactOf(beta.authority, after.address));

        assertThatThrownBy(this::whoAnswers).hasMessage("nothing listens at " + before.address);
        assertThat(new PeerLocator(ana, key).addresses()).containsExactly(before.address);
    }

    @Test
    void aDamagedFileOfAddressesIsIgnoredAndReplaced() throws IOException {
        Path file = Files.writeString(PeerLocator.fileOf(key, alpha.lab()), "no:address;at=all");
        before.server().announce(new AddressUpdate(List.of(after.address), List.of()));

        assertThat(whoAnswers()).isEqualTo(1);
        assertThat(file).hasContent(before.address + " " + after.address);
    }

    private void moveWhileBetaPassesOn(SignedContact contact) throws IOException {
        before.server()
                .announce(new AddressUpdate(
                        List.of(before.address),
                        List.of(new AddressUpdate.OtherLab(beta.id(), List.of(beta.address)))));
        assertThat(whoAnswers()).isEqualTo(1);
        before.close();
        beta.server().passOnContacts(lab -> Optional.of(contact).filter(any -> lab.equals(before.id())));
    }

    private static SignedContact contactOf(LabAuthority lab, Address address) {
        return VerifiedContact.sign(lab, new ContactVersion(2, 0), LabContact.at(address))
                .signed();
    }

    private int whoAnswers() throws IOException {
        try (InputStream answer = new UserRequests(key).ask("who", InputStream::nullInputStream)) {
            return answer.read();
        }
    }
}
