package org.favorgrid.spool.upload;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.favorgrid.base.FavorException;
import org.favorgrid.fuzz.Inputs;
import org.favorgrid.protocol.Blob;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.upload.SubmitMessages.Lack;
import org.favorgrid.spool.upload.SubmitMessages.Offer;
import org.favorgrid.spool.upload.SubmitMessages.Ticket;
import org.junit.jupiter.params.provider.MethodSource;

/** What a user's machine and a peer read from each other while a job is submitted. */
class UploadFuzzTest {
    private static final byte[] FILE = new byte[300];
    private static final List<Lack> LACKS = List.of(new Lack(Blob.of(FILE), 0), new Lack(Blob.of(FILE), 100));

    private interface Decoder {
        void read(InputStream in) throws IOException;
    }

    static List<byte[]> offers() throws IOException {
        Blob blob = Blob.of(FILE);
        return List.of(SubmitMessages.encode(
                new Offer(new Ticket("ab".repeat(6), "1"), blob, Set.of(blob), 3, false, new FileList.Size(1, 2, 3))));
    }

    @MethodSource("offers")
    @FuzzTest
    void offer(byte[] input) {
        decode(input, in -> {
            Offer offer = SubmitMessages.read(in, Offer.class);
            assertThat(SubmitMessages.read(new ByteArrayInputStream(SubmitMessages.encode(offer)), Offer.class))
                    .isEqualTo(offer);
        });
    }

    static List<byte[]> answers() throws IOException {
        var out = new ByteArrayOutputStream();
        SubmitMessages.writeLacks(LACKS, out);
        return List.of(out.toByteArray());
    }

    @MethodSource("answers")
    @FuzzTest
    void lacks(byte[] input) {
        decode(
                input,
                in -> SubmitMessages.readLacks(in)
                        .forEach(lack -> assertThat(lack.offset())
                                .isBetween(0L, lack.blob().size())));
    }

    static List<byte[]> packs() throws IOException {
        try (var packs = new FilePacks(LACKS, lack -> new ByteArrayInputStream(FILE), bytes -> {})) {
            return List.of(packs.readAllBytes());
        }
    }

    @MethodSource("packs")
    @FuzzTest
    void pack(byte[] input) {
        decode(
                input,
                in -> FilePacks.readPack(new DataInputStream(in))
                        .forEach(piece -> assertThat(
                                        piece.at().offset() + piece.bytes().array().length)
                                .isBetween(0L, piece.at().blob().size())));
    }

    private static void decode(byte[] input, Decoder decoder) {
        Inputs.unlessRefused(() -> {
            try {
                decoder.read(new ByteArrayInputStream(input));
                return true;
            } catch (IOException | FavorException refusal) {
                return false;
            }
        });
    }
}
