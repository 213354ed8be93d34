package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;

/** Encodes a description of {@link Software} as bytes. A submitted job keeps them across an upgrade, so they are a stored format. */
public final class SoftwareCodec {
    /** A worker refuses a larger description before it fetches that. */
    public static final int MAX_BYTES = 8 << 20;

    private SoftwareCodec() {}

    public static byte[] encode(Software software) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            for (List<Blob> blobs : List.of(software.image(), software.packs())) {
                out.writeInt(blobs.size());
                for (Blob blob : blobs) {
                    ManifestCodec.write(out, blob);
                }
            }
            for (List<String> texts : List.of(software.mounts(), software.path(), software.variables())) {
                out.writeInt(texts.size());
                for (String text : texts) {
                    byte[] encoded = text.getBytes(UTF_8);
                    out.writeInt(encoded.length);
                    out.write(encoded);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static Software decode(byte[] bytes) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        IOSupplier<Blob> blob = () -> ManifestCodec.readBlob(in);
        IOSupplier<String> text = () -> new String(in.readNBytes(in.readInt()), UTF_8);
        try {
            return new Software(list(in, blob), list(in, blob), list(in, text), list(in, text), list(in, text));
        } catch (EOFException | IllegalArgumentException e) {
            throw new IOException("the description of the job's software cannot be read: " + e, e);
        }
    }

    private static <T> List<T> list(DataInputStream in, IOSupplier<T> element) throws IOException {
        int count = in.readInt();
        Require.that(count <= Software.MAX_PACKS, "a list is too long");
        List<T> all = new ArrayList<>();
        while (all.size() < count) {
            all.add(element.get());
        }
        return all;
    }
}
