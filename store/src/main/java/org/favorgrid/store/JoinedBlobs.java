package org.favorgrid.store;

import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import org.favorgrid.base.io.BulkInputStream;
import org.favorgrid.protocol.Blob;

/** Reads several blobs as one stream, with only one of them open at a time. */
public final class JoinedBlobs extends BulkInputStream {
    private final Blobs.Source source;
    private final Iterator<Blob> rest;
    private volatile InputStream current = InputStream.nullInputStream();

    /** Opens the blob in which the offset lies, so that a missing one fails here and not in the first read. */
    public JoinedBlobs(Blobs.Source source, List<Blob> blobs, long offset) throws IOException {
        this.source = source;
        rest = blobs.iterator();
        for (long skipped = offset; rest.hasNext(); ) {
            Blob blob = rest.next();
            if (skipped < blob.size()) {
                openAt(blob, skipped);
                return;
            }
            skipped -= blob.size();
        }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = current.read(into, offset, length);
        while (count < 0 && rest.hasNext()) {
            openAt(rest.next(), 0);
            count = current.read(into, offset, length);
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        current.close();
    }

    private void openAt(Blob blob, long offset) throws IOException {
        current.close();
        current = source.open(blob);
        try {
            current.skipNBytes(offset);
        } catch (IOException e) {
            current.close();
            throw e;
        }
    }
}
