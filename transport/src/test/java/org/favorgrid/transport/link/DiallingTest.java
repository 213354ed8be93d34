package org.favorgrid.transport.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.base.net.ProxySettings;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.Labs;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Finding a peer among its addresses, and through a proxy. */
class DiallingTest {
    private static final Address NAMED = new Address("peer.invalid", 443);

    private final TestLinkServer peer = new TestLinkServer();
    private final RecordingHandler dialler = new RecordingHandler();

    @AfterEach
    void stop() {
        peer.close();
    }

    @Test
    void thePeerIsFoundBehindAddressesThatAreClosedSilentOrAnotherLabs() throws IOException {
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var other = new TestLinkServer()) {
            var addresses = List.of(
                    Labs.freeAddress(), new Address("127.0.0.1", silent.getLocalPort()), other.address, peer.address);

            PeerEndpoint found =
                    PeerClient.of(peer.worker()).reach(peer.id(), addresses).join();

            assertThat(found.route().describe(LabId::hex)).isEqualTo("directly at " + peer.address);
        }
    }

    @Test
    void aFailureGivesTheCauseForEachAddress() {
        try (var other = new TestLinkServer()) {
            Address closed = Labs.freeAddress();

            assertThatThrownBy(() -> AdmissionProbe.ask(
                            PeerClient.of(peer.worker()).reach(peer.id(), List.of(closed, other.address))))
                    .hasMessage(
                            "nothing listens at %s; the peer at %s is not the lab we joined", closed, other.address);
        }
    }

    @Test
    void twoLabsAtOneAddressAreNeverTakenForEachOther() throws IOException {
        LabAuthority beta = Labs.admit(peer.authority, "beta");
        LabId gamma = Labs.admit(peer.authority, "gamma").lab().id();
        List<Address> shared = List.of(peer.address);

        PeerClient first = PeerClient.of(Labs.peer(beta));
        AdmissionProbe.ask(first.reach(peer.id(), shared));
        assertThatThrownBy(() -> AdmissionProbe.ask(first.reach(gamma, shared)))
                .hasMessageEndingWith("is another lab's");

        PeerClient second = PeerClient.of(Labs.peer(beta));
        assertThatThrownBy(() -> AdmissionProbe.ask(second.reach(gamma, shared)))
                .hasMessageEndingWith("is another lab's");
        assertThat(second.reach(peer.id(), shared)
                        .join()
                        .link(dialler)
                        .join()
                        .remote()
                        .name())
                .isEqualTo("alpha");
    }

    @Test
    void messagesAndFilesPassAProxyThatLooksTheNameUpAndWantsALogin() throws IOException {
        try (var proxy = new TestHttpProxy()) {
            proxy.hosts.put(NAMED.host(), peer.address);

            Link link = through("ana:p%40ss@" + proxy.address())
                    .join()
                    .link(dialler)
                    .join();
            link.send(List.of(new Message.Vacated(3)));

            await().until(() -> peer.handler.messages().contains(new Message.Vacated(3)));
            for (Link end : List.of(link, peer.handler.link())) {
                assertThat(end.open(RecordingHandler.request(300_000)))
                        .hasBinaryContent(RecordingHandler.content(300_000));
            }
            assertThat(proxy.requests)
                    .isNotEmpty()
                    .allMatch(head -> head.startsWith("CONNECT peer.invalid:443 ")
                            && head.contains("Basic " + Base64.getEncoder().encodeToString("ana:p@ss".getBytes(UTF_8)))
                            && !head.contains("Secret"));
        }
    }

    @Test
    void aProxysRefusalIsExplainedWithoutItsPassword() throws IOException {
        try (var proxy = new TestHttpProxy()) {
            Map.of(
                            "403 Forbidden", "does not allow connections to peer.invalid:443",
                            "407 Login", "does not accept the user name and password in HTTPS_PROXY",
                            "503 Down", "cannot connect to peer.invalid:443 (HTTP 503)")
                    .forEach((status, cause) -> {
                        proxy.refusal = status;
                        assertThatThrownBy(() -> AdmissionProbe.ask(through("ana:hunter2@" + proxy.address())))
                                .hasMessageStartingWith("the proxy " + proxy.address() + " " + cause)
                                .hasMessageNotContaining("hunter2");
                    });
        }
        assertThatThrownBy(() -> AdmissionProbe.ask(through("socks5://ana:hunter2@proxy.invalid")))
                .hasMessageStartingWith("HTTPS_PROXY is not of the form")
                .hasMessageNotContaining("hunter2");
    }

    private CompletableFuture<PeerEndpoint> through(String proxy) {
        return PeerClient.of(peer.worker(), ProxySettings.of(Map.of("https_proxy", proxy)))
                .reach(peer.id(), List.of(NAMED));
    }
}
