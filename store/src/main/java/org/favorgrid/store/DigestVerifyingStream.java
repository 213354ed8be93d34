package org.favorgrid.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import org.favorgrid.base.io.BulkInputStream;
import org.favorgrid.protocol.Blob;

/**
 * Checks stored bytes against a blob's digest as they are read. If they differ, the last read throws
 * {@link Blobs.MismatchException}.
 */
public final class DigestVerifyingStream extends BulkInputStream {
    private final InputStream in;
    private final Blob expected;
    private final String complaint;
    private final Closeable onDamage;
    private final MessageDigest digest = Blob.newDigest();
    private long left;

    public DigestVerifyingStream(InputStream in, Blob expected, String complaint, Closeable onDamage) {
        this.in = in;
        this.expected = expected;
        this.complaint = complaint;
        this.onDamage = onDamage;
        left = expected.size();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (left == 0) {
            return -1;
        }
        int read = in.read(buffer, offset, (int) Math.min(length, left));
        digest.update(buffer, offset, Math.max(0, read));
        left -= Math.max(0, read);
        if (read < 0 || (left == 0 && !Blob.of(digest.digest(), expected.size()).equals(expected))) {
            onDamage.close();
            throw new Blobs.MismatchException(complaint);
        }
        return read;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
