package org.favorgrid.broker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.io.input.TaggedInputStream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.ManifestCodec;

/** Downloads one result's blobs into the job's state folder, verifies them and flushes them to disk. */
final class ResultDownload {
    /** Reports a failure of the worker or of the connection to it, as opposed to a failure of this machine. */
    static final class RemoteException extends IOException {
        RemoteException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private final Path folder;
    private final Blobs.Source remote;
    private final Set<Blob> here = new HashSet<>();

    private ResultDownload(Path folder, Blobs.Source remote) {
        this.folder = folder;
        this.remote = remote;
    }

    /**
     * Downloads a result's blobs, and returns its outputs. Blobs that an earlier download stored are not fetched again.
     */
    static Collection<ManifestEntry> fetch(AttemptResult result, Path folder, Blobs.Source remote) throws IOException {
        return new ResultDownload(folder, remote).fetchAll(result);
    }

    private Collection<ManifestEntry> fetchAll(AttemptResult result) throws IOException {
        Files.createDirectories(folder);
        result.inline().forEach(bytes -> here.add(Blob.of(bytes.array())));
        fetchOne(result.stdout());
        fetchOne(result.stderr());
        for (Blob listing : result.outputs().listings()) {
            fetchOne(listing);
        }
        Collection<ManifestEntry> outputs;
        try {
            outputs = ManifestCodec.expand(
                            result.outputs(),
                            Blobs.inlineOr(
                                    result.inline(), blob -> Files.newInputStream(folder.resolve(blob.digest()))))
                    .values();
        } catch (IOException malformed) {
            throw new RemoteException(malformed);
        }
        for (ManifestEntry output : outputs) {
            fetchOne(output.blob());
        }
        FileTrees.sync(folder);
        FileTrees.sync(requireNonNull(folder.getParent()));
        return outputs;
    }

    private void fetchOne(Blob blob) throws IOException {
        Path file = folder.resolve(blob.digest());
        if (blob.size() == 0 || !here.add(blob) || (Files.exists(file) && Files.size(file) == blob.size())) {
            return;
        }
        Path partial = folder.resolve("partial");
        Files.deleteIfExists(partial);
        if (blob.size() > Limits.BULK_BYTES && blob.size() > folder.toFile().getUsableSpace()) {
            throw new IOException(folder + " has no room for an output of " + Texts.bytes(blob.size()));
        }
        TaggedInputStream in;
        try {
            in = new TaggedInputStream(remote.open(blob));
        } catch (IOException e) {
            throw new RemoteException(e);
        }
        try (in) {
            Blobs.save(ignored -> in, blob, partial);
        } catch (IOException e) {
            throw in.isCauseOf(e) || e instanceof Blobs.MismatchException ? new RemoteException(e) : e;
        }
        FileTrees.sync(partial);
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
