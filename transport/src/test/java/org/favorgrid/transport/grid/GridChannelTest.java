package org.favorgrid.transport.grid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.Labs;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.PeerAnnouncement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(90)
class GridChannelTest {
    private final LabAuthority founder = LabAuthority.found("alpha");
    private final Lab alpha = new Lab(founder);
    private final Lab beta = new Lab(Labs.admit(founder, "beta"));
    private final Lab gamma = new Lab(Labs.admit(founder, "gamma"));

    @AfterEach
    void stop() {
        Stream.of(gamma, beta, alpha).filter(lab -> lab.channel != null).forEach(lab -> lab.channel.close());
    }

    @Test
    void labsThatKnowOnlyTheirInviterFindEachOtherAndNoticeALeaver() {
        beta.start(alpha.address());
        alpha.start();
        await().atMost(Duration.ofSeconds(25))
                .until(() -> alpha.channel.viewSize() == 2 && beta.channel.viewSize() == 2);
        gamma.start(alpha.address());
        await().atMost(Duration.ofSeconds(25))
                .until(() -> Stream.of(alpha, beta, gamma)
                        .allMatch(lab -> lab.listener.present.size() == 2 && lab.channel.viewSize() == 3));
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !thread.isDaemon())
                .extracting(Thread::getName)
                .allMatch(name -> name.matches("main|junit.*|awaitility.*"));

        gamma.channel.close();
        await().until(() -> !alpha.hears(gamma));

        gamma.start(alpha.address());
        await().until(() -> alpha.hears(gamma) && gamma.hears(beta));
    }

    @Test
    void labsThatAllDialEachOtherAtOnceDoNotDeadlock() {
        List<Lab> labs = IntStream.range(0, 8)
                .mapToObj(n -> new Lab(Labs.admit(founder, "lab" + n)))
                .toList();
        try {
            labs.forEach(lab -> lab.start(labs.stream().map(Lab::address).toArray(Address[]::new)));

            // A deadlock would last until the sockets' time-out of 30 s.
            await().atMost(Duration.ofSeconds(28))
                    .until(() -> labs.stream().allMatch(lab -> lab.listener.present.size() == labs.size() - 1));
        } finally {
            labs.stream().filter(lab -> lab.channel != null).forEach(lab -> lab.channel.close());
        }
    }

    @Test
    void aBurstOfAnnouncementsIsCoalescedAndTheLastArrives() throws IOException {
        Address frozen = Labs.freeAddress();
        // A lab that accepts connections and never answers must delay nobody.
        var unanswering = new ServerSocket(frozen.port() + 1, 50, InetAddress.getLoopbackAddress());
        try (unanswering) {
            alpha.start(frozen);
            beta.start(frozen);
            beta.channel.addPeer(alpha.address());
            await().until(() -> alpha.hears(beta));

            for (int slots = 1; slots <= 1000; slots++) {
                beta.channel.announce(new PeerAnnouncement(beta.address(), slots, 0, LabActivity.NONE));
            }

            await().atMost(Duration.ofSeconds(2))
                    .until(() -> alpha.listener.heard.contains(
                            new PeerAnnouncement(beta.address(), 1000, 0, LabActivity.NONE)));
            assertThat(alpha.listener.heard).hasSizeLessThan(20);
        }
    }

    @Test
    void shuttingALabOutDoesNotHideItFromOthers() {
        alpha.listener.shutOut.add(gamma.credentials.lab().id());
        alpha.start();
        beta.start(alpha.address());
        await().until(() -> alpha.hears(beta));

        gamma.start(alpha.address(), beta.address());

        await().until(() -> beta.hears(gamma) && gamma.hears(beta));
        assertThat(alpha.hears(gamma)).isFalse();
    }

    @Test
    void aLabMayBindAnotherAddressThanItAdvertises() {
        alpha.start();
        beta.channel =
                GridChannel.join(beta.credentials, Labs.freeAddress(), List.of(alpha.address()), beta.listener, 1);
        beta.channel.announce(new PeerAnnouncement(beta.address(), 0, 0, LabActivity.NONE));

        await().until(() -> alpha.hears(beta) && beta.hears(alpha));
    }

    @Test
    void aPortInUseFailsAtOnce() throws IOException {
        try (var taken = new ServerSocket(alpha.address().port() + 1, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(alpha::start)
                    .isInstanceOf(FavorException.class)
                    .hasMessageContaining("port " + taken.getLocalPort());
        }
    }

    private static final class Lab {
        final Credentials credentials;
        final RecordingListener listener = new RecordingListener();
        GridChannel channel;
        long epoch;

        Lab(LabAuthority authority) {
            credentials = Labs.peer(authority);
        }

        Address address() {
            return credentials.peer();
        }

        void start(Address... known) {
            listener.present.clear();
            channel = GridChannel.join(credentials, address(), List.of(known), listener, ++epoch);
            channel.announce(new PeerAnnouncement(address(), 0, 0, LabActivity.NONE));
        }

        boolean hears(Lab other) {
            return listener.present.containsKey(other.credentials.lab().id());
        }
    }
}
