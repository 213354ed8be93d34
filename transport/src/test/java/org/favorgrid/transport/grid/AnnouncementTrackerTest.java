package org.favorgrid.transport.grid;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.Labs;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.PeerAnnouncement;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.codec.Codec;
import org.junit.jupiter.api.Test;

class AnnouncementTrackerTest {
    private static final String SOURCE = "beta's address";

    private final LabAuthority alpha = LabAuthority.found("alpha");
    private final LabAuthority betaLab = Labs.admit(alpha, "beta");
    private final Credentials beta = Labs.peer(betaLab);
    private final RecordingListener listener = new RecordingListener();
    private final AtomicLong clock = new AtomicLong();
    private final AnnouncementTracker tracker = new AnnouncementTracker(alpha.lab(), listener, clock::get, () -> {});

    @Test
    void replaysAreDroppedAcrossRestartsAndAbsence() {
        byte[] early = signed(beta, 1, 500);
        byte[] afterRestart = signed(beta, 2, 1);

        receive(early, early, afterRestart, early);
        tracker.left(Set.of(SOURCE));
        receive(afterRestart);

        assertThat(listener.heard).extracting(PeerAnnouncement::slotsWanted).containsExactly(500, 1);
        assertThat(listener.present).isEmpty();
    }

    @Test
    void anyChangeToAnEnvelopeOrItsSourceDropsIt() {
        byte[] genuine = signed(beta, 1, 1);
        tracker.receive("another address", ByteBuffer.wrap(genuine));
        for (int i = 0; i < genuine.length; i += 3) {
            byte[] changed = genuine.clone();
            changed[i] ^= 1;
            receive(changed, Arrays.copyOf(genuine, i));
        }
        assertThat(listener.heard).isEmpty();

        receive(genuine);
        assertThat(listener.heard).hasSize(1);
    }

    @Test
    void onlyAdmittedPeersWithValidCertificatesAreHeard() {
        receive(
                signed(Labs.peer(LabAuthority.found("beta")), 1, 1),
                signed(betaLab.issue(Role.WORKER, "oak", beta.peer()), 1, 1),
                signed(
                        betaLab.issue(
                                Role.PEER, "beta", beta.peer(), Instant.now().minus(Duration.ofDays(400))),
                        1,
                        1),
                signed(beta, 1, 2));
        listener.shutOut.add(beta.lab().id());
        receive(signed(beta, 1, 3));

        assertThat(listener.heard).extracting(PeerAnnouncement::slotsWanted).containsExactly(2);
    }

    @Test
    void aTalkativeLabIsHeldToItsRate() {
        IntStream.range(0, 100).forEach(counter -> receive(signed(beta, 1, counter)));
        assertThat(listener.heard).hasSize(AnnouncementTracker.BURST);

        clock.addAndGet(AnnouncementTracker.SPACING.toNanos());
        receive(signed(beta, 1, 100), signed(beta, 1, 101));
        assertThat(listener.heard).hasSize(AnnouncementTracker.BURST + 1);
    }

    @Test
    void aSilentLabIsGone() {
        receive(signed(beta, 1, 1));
        clock.addAndGet(AnnouncementTracker.SILENCE.toNanos());
        tracker.dismissSilent();
        assertThat(listener.present).hasSize(1);

        clock.incrementAndGet();
        tracker.dismissSilent();
        assertThat(listener.present).isEmpty();
    }

    @Test
    void anotherProtocolIsReportedOnceAndNeverDecoded() {
        for (int counter = 0; counter < 3; counter++) {
            receive(SignedAnnouncement.seal(beta, SOURCE, Protocol.NUMBER + 1, 1, counter, new byte[] {9})
                    .encode());
        }
        assertThat(listener.advice).singleElement().asString().endsWith("upgrade FavorGrid on this peer");
    }

    private void receive(byte[]... envelopes) {
        for (byte[] signed : envelopes) {
            tracker.receive(SOURCE, ByteBuffer.wrap(signed));
        }
    }

    private static byte[] signed(Credentials sender, long epoch, int counter) {
        byte[] body = Codec.WIRE.encode(
                PeerAnnouncement.class, new PeerAnnouncement(sender.peer(), counter, 0, LabActivity.NONE));
        return SignedAnnouncement.seal(sender, SOURCE, Protocol.NUMBER, epoch, counter, body)
                .encode();
    }
}
