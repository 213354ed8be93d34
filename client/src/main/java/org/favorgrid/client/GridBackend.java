package org.favorgrid.client;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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

/** The peer of the lab that the user has joined. */
final class GridBackend implements JobBackend {
    private final MemberConnection member;
    private final CompletableFuture<Broker> broker = new CompletableFuture<>();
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
            member.stayConnected(new WhenPlanned(), this::tell);
        }
    }

    @Override
    public void connect(Broker planned, List<TaskProfile> parts) {
        prepare();
        broker.complete(planned);
    }

    @Override
    public void close() {
        member.close();
    }

    private void tell(Dialer.Failure failure) {
        String lab = member.credentials().lab().name();
        if (failure.refused()) {
            broker.join()
                    .stop(
                            JobState.FAILED,
                            "lab %s refused the job: %s. Ask its operator, or run with --local."
                                    .formatted(lab, failure.reason()));
        } else {
            broker.join()
                    .unreachable("the peer of lab %s cannot be reached (%s); start it, or run with --local"
                            .formatted(lab, failure.reason()));
        }
    }

    /** Keeps a link's news waiting until there is a broker to hear it. */
    private final class WhenPlanned implements LinkHandler {
        @Override
        public void opened(Link link) {
            broker.join().opened(link);
        }

        @Override
        public void received(Link link, List<Message> messages) {
            broker.join().received(link, messages);
        }

        @Override
        public void closed(Link link, String reason) {
            broker.join().closed(link, reason);
        }

        @Override
        public InputStream serve(Link link, BlobRequest request) throws IOException {
            return broker.join().serve(link, request);
        }
    }
}
