package org.favorgrid.broker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.TaggedInputStream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.store.TransferMeter;

/** Downloads one result's blobs into the job's state folder, verifies them and flushes them to disk. */
final class ResultDownload {
    /** Reports a failure of the worker or of the connection to it, as opposed to a failure of this machine. */
    static final class RemoteException extends IOException {
        RemoteException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /** Opens some of the result's blobs as one stream. */
    interface Remote {
        InputStream open(List<Blob> blobs) throws IOException;
    }

    /** A group ends once it has this much, which bounds what a broker that is killed must fetch again. */
    private static final long GROUP_BYTES = 32 << 20;

    private final Path folder;
    private final Remote remote;
    private final Optional<Path> local;
    private final TransferMeter meter;
    private final Set<Blob> here = new HashSet<>();

    private ResultDownload(Path folder, Remote remote, Optional<Path> local, TransferMeter meter) {
        this.local = local;
        this.meter = meter;
        this.folder = folder;
        this.remote = remote;
    }

    /**
     * Downloads a result's blobs, and returns its outputs. Blobs that an earlier download stored are not fetched again.
     *
     * @param local the folder in which a worker in this process has them
     */
    static Collection<ManifestEntry> fetch(
            AttemptResult result, Path folder, Remote remote, Optional<Path> local, TransferMeter meter)
            throws IOException {
        return new ResultDownload(folder, remote, local, meter).fetchAll(result);
    }

    private Collection<ManifestEntry> fetchAll(AttemptResult result) throws IOException {
        Files.createDirectories(folder);
        result.inline().forEach(bytes -> here.add(Blob.of(bytes.array())));
        fetchEach(List.of(result.stdout(), result.stderr()));
        fetchEach(result.outputs().listings());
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
        fetchEach(outputs.stream().map(ManifestEntry::blob).toList());
        FileTrees.sync(folder);
        FileTrees.sync(requireNonNull(folder.getParent()));
        return outputs;
    }

    private void fetchEach(List<Blob> blobs) throws IOException {
        List<Blob> missing = new ArrayList<>();
        for (Blob blob : blobs) {
            if (blob.size() > 0
                    && here.add(blob)
                    && folder.resolve(blob.digest()).toFile().length() != blob.size()) {
                missing.add(blob);
            }
        }
        if (local.isPresent() && takeOver(missing, local.get())) {
            return;
        }
        try (TransferMeter.Transfer transfer = meter.begin(Blob.sizeOf(missing))) {
            long bytes = 0;
            for (int from = 0, to = 1; to <= missing.size(); to++) {
                bytes += missing.get(to - 1).size();
                if (to == missing.size() || to - from == BlobRequest.MAX_BLOBS || bytes >= GROUP_BYTES) {
                    fetchGroup(missing.subList(from, to), transfer);
                    from = to;
                    bytes = 0;
                }
            }
        }
    }

    /** Renames the files of a worker that has just hashed them in this process. Returns false if they are on another file system. */
    private boolean takeOver(List<Blob> blobs, Path from) throws IOException {
        List<Path> files =
                blobs.stream().map(blob -> from.resolve(blob.digest())).toList();
        try {
            if (files.isEmpty()
                    || !Files.getAttribute(from, "unix:dev").equals(Files.getAttribute(folder, "unix:dev"))) {
                return false;
            }
            FileTrees.syncAll(files);
            for (Path file : files) {
                Files.move(file, folder.resolve(file.getFileName()), StandardCopyOption.ATOMIC_MOVE);
            }
            return true;
        } catch (AtomicMoveNotSupportedException anotherMount) {
            return false;
        } catch (NoSuchFileException forgotten) {
            throw new RemoteException(forgotten);
        }
    }

    /** Takes one request and one flush, since a round trip and a flush for each small file would cost far more than its bytes. */
    private void fetchGroup(List<Blob> blobs, TransferMeter.Transfer transfer) throws IOException {
        long bytes = Blob.sizeOf(blobs);
        if (bytes > Limits.BULK_BYTES && bytes > folder.toFile().getUsableSpace()) {
            throw new IOException(folder + " has no room for an output of " + Texts.bytes(bytes));
        }
        TaggedInputStream in;
        try {
            in = new TaggedInputStream(transfer.counting(remote.open(blobs)));
        } catch (IOException e) {
            throw new RemoteException(e);
        }
        try (in) {
            for (Blob blob : blobs) {
                Files.deleteIfExists(partial(blob));
                Blobs.save(part -> Blobs.first(part.size(), CloseShieldInputStream.wrap(in)), blob, partial(blob));
            }
        } catch (IOException e) {
            throw in.isCauseOf(e) || e instanceof Blobs.MismatchException ? new RemoteException(e) : e;
        }
        FileTrees.syncAll(blobs.stream().map(this::partial).toList());
        for (Blob blob : blobs) {
            Files.move(partial(blob), folder.resolve(blob.digest()), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private Path partial(Blob blob) {
        return folder.resolve(blob.digest() + ".partial");
    }
}
