package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.Labs;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.relay.RelayRegistration;
import org.favorgrid.transport.relay.RelaySettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Beta advertises a port that is closed, and is reached through alpha. */
class RelayingTest {
    private final LabAuthority founder = LabAuthority.found("alpha");
    private final TestLinkServer beta = new TestLinkServer(Labs.admit(founder, "beta"), LinkSettings.DEFAULT);
    private final PeerClient gamma = PeerClient.of(Labs.peer(Labs.admit(founder, "gamma")));
    private final Address closed = Labs.freeAddress();
    private final RecordingHandler dialler = new RecordingHandler();
    private TestLinkServer alpha;

    @AfterEach
    void stop() {
        beta.close();
        alpha.close();
    }

    @Test
    void messagesAndFilesCrossARelayBothWaysUntilItStops() throws IOException {
        RelayRegistration registration = register(RelaySettings.USUAL);

        Link link = reachBeta().join().link(dialler).join();
        link.send(List.of(new Message.Vacated(3)));

        await().until(() -> beta.handler.messages().contains(new Message.Vacated(3)));
        for (Link end : List.of(link, beta.handler.link())) {
            assertThat(end.relay()).contains(alpha.id());
            assertThat(end.open(RecordingHandler.request(1_000_000)))
                    .hasBinaryContent(RecordingHandler.content(1_000_000));
        }
        assertThat(beta.handler.link().remote().name()).isEqualTo("gamma");
        assertThat(alpha.handler.links).isEmpty();
        assertThat(alpha.relay().load().bytes()).isGreaterThan(2_000_000);

        alpha.close();
        registration.whenEnded().orTimeout(1, TimeUnit.MINUTES).join();
        await().until(() -> !dialler.closings.isEmpty() && !beta.handler.closings.isEmpty());
    }

    @Test
    void aRelayThatAnswersACallItselfIsNotTakenForTheLab() {
        alpha = new TestLinkServer(founder, LinkSettings.DEFAULT, RelaySettings.USUAL);
        relayFor(beta.credentials).register(alpha.address, List::of).join();

        assertThatThrownBy(() -> AdmissionProbe.ask(reachBeta()))
                .hasMessage(
                        "nothing listens at %s; through the relay alpha, the peer at the far end is another lab's",
                        closed);
    }

    @Test
    void aLabLearnsWhetherItCanBeDialled() {
        alpha = new TestLinkServer(founder, LinkSettings.DEFAULT, RelaySettings.USUAL);
        PeerEndpoint relay = relayFor(beta.credentials);

        assertThat(relay.dialBack(List.of(closed, alpha.address)).join()).isEqualTo(DialBack.FAILED);
        assertThat(relay.dialBack(List.of(closed, beta.address)).join()).isEqualTo(DialBack.OUTSIDE);
    }

    @Test
    void anOperatorCanRefuseToRelay() {
        assertThatThrownBy(() -> register(RelaySettings.OFF))
                .hasMessageEndingWith("its operator has turned relaying off");
        assertThatThrownBy(relayFor(beta.credentials).dialBack(List.of(beta.address))::join)
                .hasMessageEndingWith("its operator has turned relaying off");
    }

    @Test
    void aRelayKeepsToItsLimitsAndServesOnlyPeersThatAreWelcome() {
        RelayRegistration registration = register(new RelaySettings(1, 2, Long.MAX_VALUE));
        PeerEndpoint second = relayFor(Labs.peer(Labs.admit(founder, "delta")));
        String call = HttpPaths.RELAY_CALL.replace("{lab}", beta.id().hex());

        assertThatThrownBy(second.register(closed, List::of)::join)
                .hasMessageEndingWith("it already relays for 1 lab, which is its limit");
        assertThatThrownBy(relayFor(alpha.worker()).stream(call)::join)
                .hasMessageEndingWith("only a lab's peer may use a relay");
        second.stream(call).join();
        assertThatThrownBy(second.stream(call)::join).hasMessageContaining("already has half of the 2 connections");

        alpha.refusal = Optional.of("removed");
        alpha.relay().expelUnwelcome();
        registration.whenEnded().orTimeout(1, TimeUnit.MINUTES).join();
        assertThat(alpha.relay().load().connections()).isZero();
    }

    @Test
    void aNewLabJoinsThroughItsInvitersRelay(@TempDir Path folder) {
        RelayRegistration registration = register(RelaySettings.USUAL);
        var invitation = Invitation.create(Role.PEER, contact(), beta.id());
        beta.invitations.add(invitation.id());
        registration.invitationsChanged();
        await().until(() -> alpha.relay().knowsInvitation(invitation.id()));

        JoinedGrid joined =
                Enrolment.joinAsLab(Invitation.parse(invitation.token()), "delta", closed, folder.resolve("lab.key"));

        assertThat(joined.authority().lab().founder()).isEqualTo(alpha.id());
    }

    private RelayRegistration register(RelaySettings settings) {
        alpha = new TestLinkServer(founder, LinkSettings.DEFAULT, settings);
        RelayRegistration registration = relayFor(beta.credentials)
                .register(beta.address, () -> List.copyOf(beta.invitations))
                .join();
        await().until(() -> alpha.relay().load().labs() == 1);
        return registration;
    }

    private PeerEndpoint relayFor(Credentials who) {
        return PeerClient.of(who).reach(alpha.id(), List.of(alpha.address)).join();
    }

    private LabContact contact() {
        return new LabContact(
                List.of(closed), List.of(new LabContact.Relay(alpha.id(), List.of(alpha.address))), false);
    }

    private CompletableFuture<PeerEndpoint> reachBeta() {
        return gamma.reach(beta.id(), contact(), relay -> "alpha");
    }
}
