package org.favorgrid.cluster.service;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.MemberConnection;
import org.jspecify.annotations.Nullable;

/** The link over which {@code favor cluster} asks the peer which tasks are waiting. */
final class PeerDemandClient implements LinkHandler {
    private static final long ANSWER_SECONDS = 10;

    private final BlockingQueue<Message.Wants> answers = new LinkedBlockingQueue<>();
    private volatile @Nullable Link link;
    private volatile String problem = "";
    private volatile String refusal = "";

    void connect(MemberConnection member) {
        member.stayConnected(this, failure -> {
            problem = failure.reason();
            refusal = failure.refused() ? failure.reason() : "";
        });
    }

    /** Empty while the peer is out of reach. The note is for the operator's status. */
    Optional<Message.Wants> ask(String note) throws InterruptedException {
        if (!refusal.isEmpty()) {
            throw new FavorException("the peer refused this cluster: " + refusal + ". Ask the lab's operator.");
        }
        Link current = link;
        if (current == null) {
            return Optional.empty();
        }
        answers.clear();
        current.send(List.of(new Message.AskWants(note)));
        problem = "it does not answer";
        return Optional.ofNullable(answers.poll(ANSWER_SECONDS, TimeUnit.SECONDS));
    }

    /** Why the last question had no answer, or nothing while the first link is being made. */
    String problem() {
        return Texts.brief(problem, 300);
    }

    @Override
    public void opened(Link opened) {
        link = opened;
    }

    @Override
    public void received(Link from, List<Message> messages) {
        for (Message message : messages) {
            if (message instanceof Message.Wants wants) {
                answers.add(wants);
            }
        }
    }

    @Override
    public void closed(Link closed, String reason) {
        problem = reason;
        link = null;
    }

    @Override
    public InputStream serve(Link from, BlobRequest request) throws IOException {
        throw new IOException("there are no files here");
    }
}
