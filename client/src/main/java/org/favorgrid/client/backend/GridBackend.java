package org.favorgrid.client.backend;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.MemberConnection;

/** Runs a job through the peer of the lab that the user has joined. */
final class GridBackend implements JobBackend {
    private final MemberConnection member;

    /** Empty if the job was given up before it had a broker. */
    private final CompletableFuture<Optional<Broker>> broker = new CompletableFuture<>();

    private boolean dialling;

    GridBackend(Path keyFile) {
        member = new MemberConnection(keyFile);
    }

    @Override
    public Identity user() {
        return member.credentials().identity();
    }

    @Override
    public void prepare() {
        if (!dialling) {
            dialling = true;
            member.stayConnected(new WhenPlanned(), failure -> withBroker(planned -> tell(planned, failure)));
        }
    }

    @Override
    public void connect(Broker planned, List<TaskProfile> taskGroups) {
        prepare();
        broker.complete(Optional.of(planned));
    }

    @Override
    public void close() {
        member.close();
        broker.complete(Optional.empty());
    }

    private void withBroker(Consumer<Broker> action) {
        broker.join().ifPresent(action);
    }

    private void tell(Broker planned, Dialer.Failure failure) {
        String lab = member.credentials().lab().name();
        if (failure.refused()) {
            planned.stop(
                    JobState.FAILED,
                    "lab %s refused the job: %s. Ask its operator, or run with --local."
                            .formatted(lab, failure.reason()));
        } else {
            planned.unreachable("the peer of lab %s cannot be reached (%s); start it, or run with --local"
                    .formatted(lab, failure.reason()));
        }
    }

    /** Holds back a link's events until the job has been planned and has a broker. */
    private final class WhenPlanned implements LinkHandler {
        @Override
        public void opened(Link link) {
            withBroker(planned -> planned.opened(link));
        }

        @Override
        public void received(Link link, List<Message> messages) {
            withBroker(planned -> planned.received(link, messages));
        }

        @Override
        public void closed(Link link, String reason) {
            withBroker(planned -> planned.closed(link, reason));
        }

        @Override
        public InputStream serve(Link link, BlobRequest request) throws IOException {
            return broker.join()
                    .orElseThrow(() -> new IOException("the job was given up"))
                    .serve(link, request);
        }
    }
}
