package org.favorgrid.transport.grid;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.Link;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GridChannelTest {
    private static final LabChain ALPHA = LabAuthority.found("alpha").lab();
    private static final LabChain BETA = LabAuthority.found("beta").lab();
    private static final Gossip GOSSIP =
            new Gossip(Gossip.Use.TRADE, false, Bytes.NONE, List.of(), List.of(ALPHA.id()), List.of(), List.of());

    private final List<Map.Entry<LabId, Gossip>> heard = new ArrayList<>();
    private final AtomicLong nanos = new AtomicLong();
    private final GridChannel alpha = new GridChannel(ALPHA, (lab, gossip) -> {});
    private final GridChannel beta =
            new GridChannel(BETA, (lab, gossip) -> heard.add(Map.entry(lab, gossip)), nanos::get);
    private final RecordingLink toBeta = new RecordingLink(BETA, new ArrayList<>());
    private final RecordingLink toAlpha = new RecordingLink(ALPHA, new ArrayList<>());

    @AfterEach
    void close() {
        alpha.close();
        beta.close();
    }

    @Test
    void gossipArrivesUnderTheNameOfTheLinkThatCarriedIt() {
        assertThat(beta.received(toAlpha, frame())).isEmpty();

        assertThat(heard).containsExactly(Map.entry(ALPHA.id(), GOSSIP));
    }

    @Test
    void gossipForALabWithoutALinkIsDropped() {
        alpha.opened(toBeta);
        alpha.closed(toBeta);
        alpha.send(BETA.id(), GOSSIP);

        assertThat(toBeta.sent()).isEmpty();
    }

    @Test
    void aFrameThatStatesMoreThanItHoldsIsRefusedBeforeAnythingIsAllocated() {
        byte[] frame = frame().bytes().array();
        ByteBuffer.wrap(frame).putInt(5, Integer.MAX_VALUE - 8);

        assertThat(beta.received(toAlpha, new Message.GridFrame(new Bytes(frame))))
                .contains("a frame of the grid is not a plain message");
        assertThat(heard).isEmpty();
    }

    @Test
    void aSenderIsRefusedOnlyWhileItIsOverItsRate() {
        Message.GridFrame frame = frame();
        for (int i = 0; i < 1000; i++) {
            nanos.addAndGet(100_000_000);
            assertThat(beta.received(toAlpha, frame)).isEmpty();
        }
        heard.clear();

        for (int i = 0; i < 1000; i++) {
            beta.received(toAlpha, frame);
        }
        assertThat(heard).hasSizeBetween(400, 450);
        assertThat(beta.received(toAlpha, frame)).contains("too much gossip in too short a time");

        nanos.addAndGet(1_000_000_000);
        assertThat(beta.received(toAlpha, frame)).isEmpty();
    }

    private Message.GridFrame frame() {
        alpha.opened(toBeta);
        alpha.send(BETA.id(), GOSSIP);
        return (Message.GridFrame) toBeta.sent().remove(0);
    }

    private record RecordingLink(LabChain lab, List<Message> sent) implements Link {
        @Override
        public Identity remote() {
            return new Identity(lab.id(), Role.PEER, lab.name());
        }

        @Override
        public Optional<LabChain> remoteLab() {
            return Optional.of(lab);
        }

        @Override
        public void send(List<Message> messages) {
            sent.addAll(messages);
        }

        @Override
        public InputStream open(BlobRequest request) {
            return InputStream.nullInputStream();
        }

        @Override
        public void close(String reason) {}

        @Override
        public CompletableFuture<Void> whenClosed() {
            return new CompletableFuture<>();
        }
    }
}
