package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.protocol.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class LivenessTest {
    private static final Duration SILENCE = Duration.ofSeconds(2);
    private static final LinkSettings HASTY = new LinkSettings(Duration.ofMillis(100), SILENCE, SILENCE, 64 << 20);
    private static final List<Message> MEGABYTE = List.of(new Message.Refused("x".repeat(1 << 20)));

    private final TestLinkServer peer = new TestLinkServer(LabAuthority.found("alpha"), HASTY);
    private final RecordingHandler dialler = new RecordingHandler();
    private final CompletableFuture<Void> release = new CompletableFuture<>();

    @AfterEach
    void stop() {
        release.complete(null);
        peer.close();
    }

    @Test
    void silenceClosesBothSidesAndFailsTheirTransfers() throws IOException {
        try (var proxy = new FaultyProxy(peer.address)) {
            Link link = Dialer.dial(peer.worker(), proxy.address(), peer.id(), dialler, HASTY);
            Link accepted = peer.handler.link();

            proxy.cut = true;

            assertThatThrownBy(() -> link.open(RecordingHandler.request(1))).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> accepted.open(RecordingHandler.request(1))).isInstanceOf(IOException.class);
            assertThat(dialler.closing()).contains("silent");
            assertThat(peer.handler.closing()).contains("silent");
        }
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void aBlockedHandlerIsNotSilence(LinkEnd side) throws IOException {
        side.far(dialler, peer).whenReceived = (link, batch) -> release.join();
        peer.dial(peer.worker(), dialler);

        for (int i = 0; i < 30; i++) {
            side.near(dialler, peer).link().send(MEGABYTE);
        }

        await().during(SILENCE.multipliedBy(2))
                .until(() -> dialler.closings.isEmpty() && peer.handler.closings.isEmpty());
        release.complete(null);
        await().until(() -> side.far(dialler, peer).messages().size() == 30);
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void aLargeFrameOnASlowLineIsNotSilence(LinkEnd side) throws IOException {
        try (var proxy = new FaultyProxy(peer.address)) {
            Dialer.dial(peer.worker(), proxy.address(), peer.id(), dialler, HASTY);
            proxy.millisPerChunk = 50;

            side.near(dialler, peer).link().send(MEGABYTE);

            await().until(() -> side.far(dialler, peer).messages().size() == 1);
            assertThat(side.far(dialler, peer).closings).isEmpty();
        }
    }

    @Test
    void tooLargeABacklogClosesTheLink() throws IOException {
        peer.handler.whenReceived = (link, batch) -> release.join();
        Link link = peer.dial(peer.worker(), dialler);

        for (int i = 0; i < 120; i++) {
            link.send(MEGABYTE);
        }

        assertThat(dialler.closing()).contains("too far behind");
    }

    @Test
    void aDialerWaitsForItsPeerAndComesBackAfterARestart() {
        var failures = new CopyOnWriteArrayList<Dialer.Failure>();
        Credentials worker = peer.worker();
        peer.close();
        var dialer = Dialer.keepConnected(() -> worker, peer.address, peer.id(), dialler, failures::add);
        try (dialer) {
            await().until(() -> failures.contains(new Dialer.Failure("nothing listens at " + peer.address, false)));
            peer.start();
            peer.handler.link();

            peer.refusal = Optional.of("oak was removed");
            peer.close();
            peer.start();
            await().until(() -> failures.contains(new Dialer.Failure("oak was removed", true)));

            peer.refusal = Optional.empty();
            await().until(() -> dialler.links.size() == 2);
        }
        await().until(() -> dialler.closings.equals(List.of("the peer is shutting down", "the dialler has left")));
    }
}
