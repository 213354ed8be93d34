package org.favorgrid.transport.link;

import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;

/** A handler that keeps what it is told. */
final class RecordingHandler implements LinkHandler {
    interface Source {
        InputStream open(BlobRequest request) throws IOException;
    }

    final List<Link> links = new CopyOnWriteArrayList<>();
    final List<String> closings = new CopyOnWriteArrayList<>();
    volatile Source source =
            request -> new ByteArrayInputStream(content((int) request.blob().size()));
    volatile Consumer<Link> whenOpened = link -> {};
    volatile BiConsumer<Link, List<Message>> whenReceived = (link, batch) -> {};
    private final List<Message> messages = new ArrayList<>();

    static byte[] content(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    static BlobRequest request(long size) {
        return BlobRequest.input(
                new JobId(new LabId("ab".repeat(16)), "ana", "cd".repeat(16)), new Blob(Blob.EMPTY.digest(), size));
    }

    Link link() {
        await().pollInterval(Duration.ofMillis(5)).until(() -> !links.isEmpty());
        return links.get(links.size() - 1);
    }

    String closing() {
        await().pollInterval(Duration.ofMillis(5)).until(() -> !closings.isEmpty());
        return closings.get(0);
    }

    synchronized List<Message> messages() {
        return List.copyOf(messages);
    }

    @Override
    public void opened(Link link) {
        links.add(link);
        whenOpened.accept(link);
    }

    @Override
    public void received(Link link, List<Message> batch) {
        whenReceived.accept(link, batch);
        synchronized (this) {
            messages.addAll(batch);
        }
    }

    @Override
    public void closed(Link link, String reason) {
        closings.add(reason);
    }

    @Override
    public InputStream serve(Link link, BlobRequest request) throws IOException {
        return source.open(request);
    }
}
