package org.favorgrid.transport.link;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Message;

/** A link handler that waits for the answer to one request, and serves no files. */
public final class OneShotRequest implements LinkHandler {
    private final CompletableFuture<List<Message>> answer = new CompletableFuture<>();
    private final List<Message> heard = new ArrayList<>();

    private final Predicate<Message> isAnswer;

    public OneShotRequest(Predicate<Message> isAnswer) {
        this.isAnswer = isAnswer;
    }

    /** Takes any message as the answer, except a list of workers, which is only a part of a status. */
    public OneShotRequest() {
        this(message -> !(message instanceof Message.Workers));
    }

    /** The answer, with all that came before it. */
    public List<Message> answer() throws IOException {
        try {
            return answer.get(15, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new IOException(
                    "the peer hung up: " + requireNonNull(e.getCause()).getMessage(), e);
        } catch (InterruptedException | TimeoutException e) {
            throw new IOException("the peer did not answer", e);
        }
    }

    @Override
    public void opened(Link link) {}

    @Override
    public void received(Link link, List<Message> messages) {
        for (Message message : messages) {
            heard.add(message);
            if (isAnswer.test(message)) {
                answer.complete(List.copyOf(heard));
            }
        }
    }

    @Override
    public void closed(Link link, String reason) {
        answer.completeExceptionally(new IOException(reason));
    }

    @Override
    public InputStream serve(Link link, BlobRequest request) throws IOException {
        throw new IOException("there are no files here");
    }
}
