package org.favorgrid.worker.slot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.worker.workspace.Workspace;

/**
 * Stores the contents of one result's files. Small ones travel in its message, and the rest wait in a folder to be
 * fetched.
 */
final class ResultFiles implements Workspace.BlobSink {
    private final Path folder;
    private final Set<Blob> kept = new HashSet<>();
    private final List<Bytes> inline = new ArrayList<>();
    private long inlineBytes;

    ResultFiles(Path folder) {
        this.folder = folder;
    }

    Path temporary() throws IOException {
        return Files.createDirectories(folder).resolve("stream");
    }

    @Override
    public Blob keep(byte[] bytes) throws IOException {
        Blob blob = Blob.of(bytes);
        if (blob.size() > 0 && kept.add(blob)) {
            if (reserveInline(blob)) {
                inline.add(new Bytes(bytes));
            } else {
                Files.write(Files.createDirectories(folder).resolve(blob.digest()), bytes);
            }
        }
        return blob;
    }

    @Override
    public Blob keep(Path file, Blob blob) throws IOException {
        if (blob.size() > 0 && kept.add(blob)) {
            if (!reserveInline(blob)) {
                Files.move(file, Files.createDirectories(folder).resolve(blob.digest()));
                return blob;
            }
            inline.add(new Bytes(Files.readAllBytes(file)));
        }
        Files.delete(file);
        return blob;
    }

    Manifest manifest(List<ManifestEntry> entries) throws IOException {
        if (entries.isEmpty()) {
            return Manifest.EMPTY;
        }
        return entries.size() <= Limits.ENTRIES_IN_MESSAGE
                ? new Manifest(entries, List.of())
                : new Manifest(List.of(), List.of(keep(ManifestCodec.encode(entries))));
    }

    List<Bytes> inline() {
        return inline;
    }

    private boolean reserveInline(Blob blob) {
        boolean fits =
                blob.size() <= Limits.INLINE_BLOB_BYTES && inlineBytes + blob.size() <= Limits.INLINE_TOTAL_BYTES;
        inlineBytes += fits ? blob.size() : 0;
        return fits;
    }
}
