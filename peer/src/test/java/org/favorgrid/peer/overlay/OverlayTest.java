package org.favorgrid.peer.overlay;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.LoadReport;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.protocol.WorkerSummary;
import org.junit.jupiter.api.Test;

/** What a faulty member can and cannot do to a peer's view of the grid. */
class OverlayTest {
    private static final LabContact CONTACT = LabContact.at(new Address("peer.example.org", 7400));
    private static final Bytes FORGED = new Bytes(new byte[] {1});
    private static final int CAPACITY = 300;

    private final Fake fake = new Fake();
    private final Overlay overlay =
            new Overlay(new Overlay.Member(lab(0), 1, CONTACT, fake, 1, CAPACITY), () -> LabLoad.NONE, fake);

    @Test
    void aForgedOrReplayedReportChangesNothing() {
        meet(1, List.of());
        meet(2, List.of());
        overlay.linked(lab(1), 0);

        hear(report(5, 5, Bytes.NONE));
        hear(report(4, 4, Bytes.NONE));
        hear(report(6, 6, FORGED));

        assertThat(fake.idleSlotsHeard).containsExactly(5);
    }

    @Test
    void aFloodOfNoticesIsAnsweredWithFewRequestsInFewMessages() {
        meet(1, List.of());
        overlay.linked(lab(1), 0);

        for (int batch = 1; batch <= 50; batch++) {
            List<Gossip.Notice> notices = IntStream.range(1000 * batch, 1000 * batch + Gossip.MAX_NOTICES)
                    .mapToObj(n -> new Gossip.Notice(lab(n), new ContactVersion(1, 1)))
                    .toList();
            overlay.received(
                    lab(1),
                    new Gossip(Gossip.Use.NONE, false, Bytes.NONE, notices, List.of(), List.of(), List.of()),
                    0);
            overlay.turn(0);
        }
        for (long now = 0; now < 5000; now += 100) {
            overlay.turn(now);
        }

        assertThat(fake.sent.stream()
                        .mapToInt(gossip -> gossip.requests().size())
                        .sum())
                .isEqualTo(2 * Gossip.MAX_REQUESTS);
    }

    @Test
    void aLabThatFillsTheDirectoryCrowdsOutOnlyThoseThatJoinedThroughIt() {
        LabId founder = lab(1);
        LabId flooder = lab(2);
        meet(3, List.of(founder));
        for (int number = 10; overlay.hasRoom(); number++) {
            meet(number, List.of(flooder, founder));
        }
        meet(4, List.of(founder));

        assertThat(overlay.crowding(List.of(flooder, founder), lab -> true)).isEmpty();
        assertThat(overlay.crowding(List.of(lab(3), founder), lab -> true)).contains(lab(8 + CAPACITY));
    }

    @Test
    void labsThatAreNotAcceptedCannotTakeTheLinksOfThoseThatAre() {
        for (int number = 1; number <= Overlay.MAX_INCOMING_LINKS; number++) {
            overlay.know(lab(number), false);
            assertThat(overlay.admits(lab(number))).isTrue();
            overlay.linked(lab(number), 0);
        }
        overlay.know(lab(1000), false);
        overlay.know(lab(1001), true);

        assertThat(overlay.admits(lab(1000))).isFalse();
        assertThat(overlay.admits(lab(1001))).isTrue();
    }

    private void meet(int number, List<LabId> inviters) {
        overlay.know(lab(number), false);
        overlay.learn(contact(lab(number), inviters, new ContactVersion(1, 1)));
    }

    private void hear(LoadReport report) {
        List<Gossip.AgedReport> reports = List.of(new Gossip.AgedReport(report, 0));
        overlay.received(
                lab(1),
                new Gossip(Gossip.Use.NEIGHBOUR, false, Bytes.NONE, List.of(), List.of(), List.of(), reports),
                0);
    }

    private static LoadReport report(int counter, int idle, Bytes signature) {
        return new LoadReport(
                lab(2), new ContactVersion(1, counter), new LabLoad(8, idle, 0, 0, LabActivity.NONE), signature);
    }

    private static KnownContact contact(LabId lab, List<LabId> inviters, ContactVersion version) {
        return new KnownContact(lab, inviters, version, CONTACT, WorkerSummary.NONE, new SignedContact(Bytes.NONE));
    }

    private static LabId lab(int number) {
        return new LabId("%016x%016x".formatted(number, number));
    }

    private static final class Fake implements GridSigner, OverlayListener {
        final List<Integer> idleSlotsHeard = new ArrayList<>();
        final List<Gossip> sent = new ArrayList<>();

        @Override
        public KnownContact sign(ContactVersion version, LabContact contact, WorkerSummary workers) {
            return contact(lab(0), List.of(), version);
        }

        @Override
        public LoadReport sign(ContactVersion version, LabLoad load) {
            return new LoadReport(lab(0), version, load, Bytes.NONE);
        }

        @Override
        public boolean isAuthentic(LoadReport report) {
            return !report.signature().equals(FORGED);
        }

        @Override
        public void connect(LabId lab) {}

        @Override
        public void release(LabId lab) {}

        @Override
        public void closeIdle(LabId lab) {}

        @Override
        public void send(LabId lab, Gossip gossip) {
            sent.add(gossip);
        }

        @Override
        public void announced(KnownContact own) {}

        @Override
        public void heard(LabId lab, LabLoad load) {
            idleSlotsHeard.add(load.slotsIdle());
        }
    }
}
