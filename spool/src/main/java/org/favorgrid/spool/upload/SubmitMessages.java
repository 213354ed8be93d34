package org.favorgrid.spool.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.favorgrid.base.Require;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.protocol.Blob;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.json.SpoolJson;
import org.favorgrid.spool.space.SpoolSpace;
import org.favorgrid.store.Blobs;

/**
 * What a user's machine and the peer say to each other to submit a job. There are four requests, and each request and answer begins with
 * one of these records, as JSON after its length.
 *
 * <ol>
 *   <li>{@link #EARLIER} asks about the job's last submission. The answer goes on with the list of fetched outputs.
 *   <li>{@link #OFFER} goes on with the list of files. The answer is only the {@link Lack}s.
 *   <li>{@link #SEND} goes on with {@link FilePacks}. The answer is whether all in them was taken.
 *   <li>{@link #COMMIT} puts it all in place, and starts the job.
 * </ol>
 *
 * <p>Whatever cuts this short, another offer goes on from what has arrived.
 */
public final class SubmitMessages {
    static final String EARLIER = "submit-earlier";
    static final String OFFER = "submit-offer";
    static final String SEND = "submit-send";
    static final String COMMIT = "submit-commit";

    private static final int MAX_JSON_BYTES = 8 << 20;

    /**
     * Names one try at submitting a job.
     *
     * @param job its {@link JobStateDirectory#name}
     * @param attempt is random, and tells two commands apart that submit the job at once
     */
    public record Ticket(String job, String attempt) {
        public Ticket {
            Require.hex(job, 12, "that is no job's name");
            Require.that(attempt.length() <= 64, "the ticket is too long");
        }
    }

    /** All that a submission consists of, apart from the list of files itself. */
    public record Offer(
            Ticket ticket, Blob submission, Set<Blob> software, int tasks, boolean fresh, FileList.Size list) {
        public Offer {
            requireNonNull(ticket);
            requireNonNull(submission);
            requireNonNull(list);
            software = Set.copyOf(software);
            Require.that(tasks > 0 && tasks <= Submission.MAX_TASKS, "the number of tasks is out of range");
        }
    }

    /** A blob that the lab needs, from this offset on. */
    public record Lack(Blob blob, long offset) {}

    /**
     * The answer to a commit.
     *
     * @param id is empty if the lab still lacks something, and the job must be offered again
     * @param fetchedMillis how long the job will stay once it has been fetched
     */
    public record Receipt(String id, List<String> notes, long fetchedMillis, SpoolSpace.Figures space) {}

    private SubmitMessages() {}

    public static byte[] encode(Object message) throws IOException {
        byte[] json = SpoolJson.encode(message);
        return ByteBuffer.allocate(Integer.BYTES + json.length)
                .putInt(json.length)
                .put(json)
                .array();
    }

    /** Reads no further than the message's end. */
    public static <T> T read(InputStream in, Class<T> type) throws IOException {
        int length = new DataInputStream(in).readInt();
        if (length < 0 || length > MAX_JSON_BYTES) {
            throw SpoolJson.notUnderstood(new IOException("a message is larger than the limit of 8 MiB"));
        }
        return SpoolJson.parse(new String(Blobs.readExactly(in, length), UTF_8), type);
    }

    static void writeLacks(List<Lack> lacks, OutputStream stream) throws IOException {
        var out = new DataOutputStream(new BufferedOutputStream(stream));
        out.writeInt(lacks.size());
        for (Lack lack : lacks) {
            write(lack, out);
        }
        out.flush();
    }

    static List<Lack> readLacks(InputStream stream) throws IOException {
        var in = new DataInputStream(new BufferedInputStream(stream));
        int count = in.readInt();
        Require.that(count <= 2 * FileList.MAX_ENTRIES, "the lab asks for more files than a job can have");
        List<Lack> lacks = new ArrayList<>();
        while (lacks.size() < count) {
            lacks.add(readLack(in));
        }
        return lacks;
    }

    static void write(Lack lack, DataOutputStream out) throws IOException {
        out.write(HexFormat.of().parseHex(lack.blob().digest()));
        out.writeLong(lack.blob().size());
        out.writeLong(lack.offset());
    }

    static Lack readLack(DataInputStream in) throws IOException {
        var lack = new Lack(Blob.of(Blobs.readExactly(in, 32), in.readLong()), in.readLong());
        Require.that(lack.offset() >= 0 && lack.offset() <= lack.blob().size(), "an offset lies outside its file");
        return lack;
    }
}
