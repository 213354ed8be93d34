package org.favorgrid.worker.workspace;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.protocol.Blob;

/** Takes the contents of outputs and keeps none, for tests that compare digests. */
public final class DiscardingSink implements Workspace.BlobSink {
    @Override
    public Blob keep(Path file, Blob blob) throws IOException {
        Files.delete(file);
        return blob;
    }

    @Override
    public Blob keep(byte[] bytes) {
        return Blob.of(bytes);
    }
}
