package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.Test;

class MemoryLinkTest {
    static final Identity ANA = new Identity(new LabId("ab".repeat(16)), Role.USER, "ana");
    static final Identity ALPHA = new Identity(ANA.lab(), Role.PEER, "alpha");

    private final RecordingHandler ana = new RecordingHandler();
    private final RecordingHandler alpha = new RecordingHandler();

    @Test
    void whatIsSentOnOpeningArrivesAfterBothSidesHaveOpened() {
        ana.whenOpened = link -> link.send(List.of(new Message.AskStatus()));
        alpha.whenReceived = (link, batch) -> assertThat(alpha.links).containsExactly(link);

        assertThat(MemoryLink.connect(ANA, ana, ALPHA, alpha).remote()).isEqualTo(ALPHA);

        assertThat(alpha.messages()).containsExactly(new Message.AskStatus());
    }

    @Test
    void closingTellsBothSidesOnceAndEndsEverything() throws IOException {
        Link link = MemoryLink.connect(ANA, ana, ALPHA, alpha);
        InputStream blob = link.open(RecordingHandler.request(2));
        assertThat(blob.read()).isNotNegative();

        link.close("done");
        alpha.link().close("again");
        link.send(List.of(new Message.AskStatus()));

        assertThat(List.of(ana.closings, alpha.closings)).containsOnly(List.of("done"));
        assertThat(alpha.messages()).isEmpty();
        assertThat(link.whenClosed()).isDone();
        assertThatThrownBy(blob::read).hasMessageContaining("done");
    }
}
