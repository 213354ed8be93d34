package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.Labs;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.LinkFrame;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class AdmissionTest {
    private final TestLinkServer peer = new TestLinkServer();
    private final RecordingHandler dialler = new RecordingHandler();

    @AfterEach
    void stop() {
        peer.close();
    }

    @Test
    void strangersFailInTheHandshakeAndOtherLabsWorkersGetNoLink() {
        Credentials stranger = Labs.peer(LabAuthority.found("alpha"));
        Credentials foreignWorker = Labs.admit(peer.authority, "beta").issue(Role.WORKER, "oak", peer.address);

        assertThatThrownBy(() -> peer.dial(stranger, dialler)).hasMessageMatching(".*(does not know this key|broke).*");
        assertThatThrownBy(() -> peer.dial(foreignWorker, dialler))
                .hasMessage("only the peer of another lab may connect");
        assertThat(peer.handler.links).isEmpty();
    }

    @Test
    void theDeepestLabConnectsButCannotInvite() throws IOException {
        LabAuthority lab = peer.authority;
        for (int depth = 2; depth <= LabChain.DEPTH; depth++) {
            lab = Labs.admit(lab, "界".repeat(64));
        }
        LabAuthority deepest = lab;

        peer.dial(Labs.peer(deepest), dialler);

        assertThat(peer.handler.link().remoteLab())
                .contains(LabChain.fromPem(deepest.lab().pem()));
        assertThatThrownBy(() -> Labs.admit(deepest, "one-more")).hasMessageContaining("nearer the founder");
    }

    @Test
    void theDiallerAcceptsOnlyThePeerOfTheLabItExpects() {
        LabId other = Labs.admit(peer.authority, "beta").lab().id();
        assertThatThrownBy(() -> Dialer.dial(peer.worker(), peer.address, other, dialler))
                .hasMessage("the peer at " + peer.address + " is another lab's");

        Address elsewhere = Labs.freeAddress();
        var workerAsPeer = LinkServer.start(elsewhere, peer.worker(), peer, new RecordingHandler());
        try (workerAsPeer) {
            assertThatThrownBy(() -> Dialer.dial(peer.worker(), elsewhere, peer.id(), dialler))
                    .hasMessageContaining("not the lab we joined");
        }
    }

    @Test
    void theGateIsAskedAgainForEachBlob() throws IOException {
        Link link = peer.dial(peer.worker(), dialler);
        link.open(RecordingHandler.request(1)).close();

        peer.refusal = Optional.of("oak was removed");

        assertThatThrownBy(() -> link.open(RecordingHandler.request(1))).hasMessage("oak was removed");
        assertThatThrownBy(() -> peer.handler.link().open(RecordingHandler.request(1)))
                .isInstanceOf(IOException.class);
    }

    @Test
    void oneCertificateMayHoldSeveralLinksThatNoOtherCanUse() throws Exception {
        Credentials ana = peer.authority.issue(Role.USER, "ana", peer.address);
        peer.dial(ana, dialler);
        peer.dial(ana, dialler);
        String token = ((DialledLink) dialler.link()).token();
        var ask = endpoint(ana)
                .request(HttpPaths.of(HttpPaths.BLOB, token))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();

        assertThat(failureOf(peer.worker(), ask)).hasMessage("this certificate has no such link");
        for (Link link : dialler.links) {
            assertThat(link.open(RecordingHandler.request(3))).hasBinaryContent(RecordingHandler.content(3));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void aProtocolMismatchSaysWhichSideToUpgrade(int ahead) {
        var client = endpoint(peer.worker());
        var upgrade = client.http()
                .newWebSocketBuilder()
                .header(HttpPaths.PROTOCOL_HEADER, Integer.toString(Protocol.NUMBER + ahead))
                .buildAsync(
                        URI.create("wss://" + peer.address + HttpPaths.of(HttpPaths.LINK, "t")),
                        new WebSocket.Listener() {});

        assertThat(upgrade.handle((socket, failure) -> client.explain(failure)).join())
                .hasMessageEndingWith(ahead > 0 ? "on the peer" : "on this machine");
    }

    @Test
    void aLaterReleaseAgreesOnThePeersVersionAndWhatItAddsIsSkipped() throws IOException {
        var frames = new CopyOnWriteArrayList<byte[]>();
        WebSocket socket = endpoint(peer.worker())
                .http()
                .newWebSocketBuilder()
                .header(HttpPaths.PROTOCOL_HEADER, Integer.toString(Protocol.NUMBER + 3))
                .header(HttpPaths.OLDEST_PROTOCOL_HEADER, Integer.toString(Protocol.NUMBER - 1))
                .buildAsync(
                        URI.create("wss://" + peer.address + HttpPaths.of(HttpPaths.LINK, "t")),
                        new WebSocket.Listener() {
                            @Override
                            public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
                                byte[] frame = new byte[data.remaining()];
                                data.get(frame);
                                frames.add(frame);
                                return CompletableFuture.completedFuture(null);
                            }
                        })
                .join();
        byte[] unknownKind = {1, 2, 3, 4, 0};
        var known = new Message.Vacated(3);
        var batch = new LinkFrame.Batch(
                List.of(new Bytes(unknownKind), new Bytes(Codec.WIRE.encode(Message.class, known))));

        socket.sendBinary(ByteBuffer.wrap(unknownKind), true).join();
        socket.sendBinary(ByteBuffer.wrap(Codec.WIRE.encode(LinkFrame.class, batch)), true)
                .join();

        await().until(() -> !frames.isEmpty() && peer.handler.messages().contains(known));
        assertThat(Codec.WIRE.decode(LinkFrame.class, frames.get(0)))
                .isEqualTo(new LinkFrame.Accepted(Protocol.NUMBER));
        socket.abort();
    }

    @Test
    void anInvitationIsGoodForNothingButJoining() {
        Invitation invitation = peer.invite(Role.WORKER);
        var found = PeerClient.of(invitation).reach(peer.id(), List.of(peer.address));

        assertThatThrownBy(() -> Dialer.dial(found, dialler, LinkSettings.DEFAULT))
                .isInstanceOf(RefusedException.class);
    }

    @Test
    void aPortInUseIsTheUsersToMend() {
        assertThatThrownBy(peer::start)
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("port " + peer.address.port());
    }

    private PeerEndpoint endpoint(Credentials who) {
        return PeerClient.of(who).reach(peer.id(), List.of(peer.address)).join();
    }

    private IOException failureOf(Credentials who, HttpRequest request) throws Exception {
        var response = endpoint(who).http().send(request, HttpResponse.BodyHandlers.discarding());
        return HttpPaths.failure(response.statusCode(), response.headers());
    }
}
