package org.favorgrid.peer.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.Test;

/** Which inputs a peer keeps in its cache. */
class InputCopiesTest {
    private static final JobId JOB = new JobId(CoreFixture.LAB, "ana", "b".repeat(32));
    private static final BlobRequest INPUT = BlobRequest.input(JOB, Blob.of(new byte[10]));

    private final CoreFixture peer = new CoreFixture();

    @Test
    void theOnlyWorkersInputIsKeptOnceItIsAskedForAgain() {
        LinkEndpoint oak = peer.worker("oak", List.of());
        peer.say(peer.open(Role.USER, "ana"), Message.Demand.of(JOB, 1, false));

        assertThat(peer.core.wantsCopy(oak, INPUT)).isFalse();
        assertThat(peer.core.wantsCopy(oak, INPUT.from(5))).isFalse();
        assertThat(peer.core.wantsCopy(oak, INPUT)).isTrue();
    }

    @Test
    void anInputIsKeptForOtherWorkers() {
        LinkEndpoint oak = peer.worker("oak", List.of());
        peer.worker("elm", List.of());
        peer.say(peer.open(Role.USER, "ana"), Message.Demand.of(JOB, 1, false));

        assertThat(peer.core.wantsCopy(oak, INPUT)).isTrue();
    }

    @Test
    void aSubmittedJobsInputIsNotStoredTwice() {
        LinkEndpoint oak = peer.worker("oak", List.of());
        peer.worker("elm", List.of());
        var hosted = new LinkEndpoint(100, new Identity(CoreFixture.LAB, Role.USER, "ana"), true);
        peer.core.opened(hosted, 0);
        peer.say(hosted, Message.Demand.of(JOB, 1, false));

        assertThat(peer.core.brokerOf(JOB)).contains(hosted);
        assertThat(peer.core.wantsCopy(oak, INPUT)).isFalse();
    }
}
