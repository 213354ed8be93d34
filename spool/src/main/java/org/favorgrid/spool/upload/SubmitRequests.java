package org.favorgrid.spool.upload;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.Supplier;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.upload.SubmitMessages.Lack;
import org.favorgrid.spool.upload.SubmitMessages.Offer;
import org.favorgrid.spool.upload.SubmitMessages.Receipt;
import org.favorgrid.spool.upload.SubmitMessages.Ticket;
import org.favorgrid.store.Blobs;
import org.favorgrid.transport.link.RefusedException;

/** The user's side of {@link SubmitMessages}. A refusal is a FavorException, and an IOException means that the request did not get through. */
public final class SubmitRequests {
    /** Makes one request of the peer, as {@link UserRequests#ask} does. */
    public interface Connection {
        InputStream ask(String operation, Supplier<InputStream> request) throws IOException;
    }

    private final Connection peer;

    public SubmitRequests(Connection peer) {
        this.peer = peer;
    }

    /** Refuses a job that is running. The {@link FileList} of its fetched outputs is written to the given file. */
    public EarlierSubmission earlier(Ticket ticket, Path fetched) throws IOException {
        try (InputStream answer = ask(SubmitMessages.EARLIER, ticket, InputStream.nullInputStream())) {
            EarlierSubmission earlier = SubmitMessages.read(answer, EarlierSubmission.class);
            Files.copy(Blobs.first(FileList.MAX_BYTES, answer), fetched, StandardCopyOption.REPLACE_EXISTING);
            return earlier;
        }
    }

    public List<Lack> offer(Offer offer, Path list) throws IOException {
        try (InputStream files = Files.newInputStream(list);
                InputStream answer = ask(SubmitMessages.OFFER, offer, files)) {
            return SubmitMessages.readLacks(answer);
        }
    }

    /** Returns false if the lab has dropped some of it. */
    public boolean send(Ticket ticket, FilePacks packs) throws IOException {
        try (InputStream answer = ask(SubmitMessages.SEND, ticket, packs)) {
            return SubmitMessages.read(answer, Boolean.class);
        }
    }

    public Receipt commit(Ticket ticket) throws IOException {
        try (InputStream answer = ask(SubmitMessages.COMMIT, ticket, InputStream.nullInputStream())) {
            return SubmitMessages.read(answer, Receipt.class);
        }
    }

    private InputStream ask(String operation, Object message, InputStream rest) throws IOException {
        byte[] start = SubmitMessages.encode(message);
        try {
            return peer.ask(operation, () -> new SequenceInputStream(new ByteArrayInputStream(start), rest));
        } catch (RefusedException e) {
            throw new FavorException(String.valueOf(e.getMessage()), e);
        }
    }
}
