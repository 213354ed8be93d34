package org.favorgrid.worker.software;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import org.favorgrid.base.io.BulkInputStream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.DigestVerifyingStream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a layer as they arrive, checked against its digest. It remembers a failure, since decompressors hide some,
 * and a broken transfer must not be taken for a short or malformed archive.
 */
final class ArrivingLayer extends BulkInputStream {
    private final InputStream in;
    private @Nullable IOException failure;

    /** The caller closes the source. */
    ArrivingLayer(InputStream source, Blob blob) {
        in = new DigestVerifyingStream(source, blob, "a layer of the job's software arrived damaged", () -> {});
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (failure != null) {
            throw failure;
        }
        try {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("stopped");
            }
            return in.read(into, offset, length);
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /** Reads what is left, and throws unless all the bytes were the layer's. */
    void finish() throws IOException {
        transferTo(OutputStream.nullOutputStream());
    }
}
