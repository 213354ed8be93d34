package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class MessagesTest {
    private final TestLinkServer peer = new TestLinkServer();
    private final RecordingHandler dialler = new RecordingHandler();

    @BeforeEach
    void connect() throws IOException {
        peer.dial(peer.worker(), dialler);
    }

    @AfterEach
    void stop() {
        peer.close();
    }

    @Test
    void eachSideKnowsTheOther() {
        assertThat(dialler.link().remote()).isEqualTo(new Identity(peer.id(), Role.PEER, "alpha"));
        assertThat(peer.handler.link().remote()).isEqualTo(new Identity(peer.id(), Role.WORKER, "oak"));
        assertThat(dialler.link().remoteLab()).contains(peer.authority.lab());
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void allThatWasQueuedArrivesInOrderBeforeTheClose(LinkEnd side) throws Exception {
        List<Message> sent = IntStream.range(0, 10_000)
                .<Message>mapToObj(
                        i -> i % 1000 == 0 ? new Message.Refused("x".repeat(1 << 20)) : new Message.Vacated(i))
                .toList();
        Link link = side.near(dialler, peer).link();

        link.send(sent);
        link.close("done");
        link.send(sent);
        link.whenClosed().get();

        assertThat(side.far(dialler, peer).closing()).isEqualTo("done");
        assertThat(side.far(dialler, peer).messages().equals(sent)).isTrue();
        assertThat(side.near(dialler, peer).closing()).isEqualTo("done");
    }

    @Test
    void aMessageBeyondTheFrameLimitClosesTheLinkWithAReason() {
        dialler.link().send(List.of(new Message.Refused("x".repeat(Limits.FRAME_BYTES))));

        assertThat(peer.handler.closing()).contains("larger than the limit");
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void malformedBytesCloseTheLinkWithAReason(LinkEnd side) {
        ((NetworkLink) side.near(dialler, peer).link()).outbox.addMessages(List.of(new byte[] {1, 2, 3}));

        assertThat(side.near(dialler, peer).closing()).contains("malformed Message");
    }

    @Test
    void everyThreadIsADaemon() {
        peer.handler.link();

        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !thread.isDaemon())
                .extracting(Thread::getName)
                .allMatch(name -> name.matches("main|junit.*|awaitility.*"));
    }
}
