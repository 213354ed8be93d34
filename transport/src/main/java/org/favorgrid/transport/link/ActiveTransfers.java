package org.favorgrid.transport.link;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;

/** Tracks a link's file transfers. It limits their number, and breaks them all off when the link closes. */
final class ActiveTransfers {
    /** Further calls of {@code open} wait for their turn. */
    static final int MAX_DOWNLOADS = 64;
    /** Higher, since a transfer that the other side gave up counts until {@code serve} returns. */
    private static final int MAX_UPLOADS = 4 * MAX_DOWNLOADS;

    private final Set<BlobDownload> downloads = new HashSet<>();
    private final Set<Upload> uploads = new HashSet<>();
    private @Nullable String ending;

    BlobDownload download(long bytes) throws IOException {
        var download = new BlobDownload(bytes);
        synchronized (this) {
            try {
                while (ending == null && downloads.size() >= MAX_DOWNLOADS) {
                    wait();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted");
            }
            checkOpen();
            downloads.add(download);
        }
        Futures.when(download.over(), (nothing, failure) -> forget(download));
        return download;
    }

    synchronized Upload upload() throws IOException {
        checkOpen();
        if (uploads.size() >= MAX_UPLOADS) {
            throw new IOException("too many transfers at once");
        }
        var upload = new Upload();
        uploads.add(upload);
        return upload;
    }

    void end(String reason) {
        String why = "the link closed: " + reason;
        List<BlobDownload> incoming;
        List<Upload> outgoing;
        synchronized (this) {
            if (ending != null) {
                return;
            }
            ending = why;
            incoming = List.copyOf(downloads);
            outgoing = List.copyOf(uploads);
            notifyAll();
        }
        // Elsewhere, since closing a stream or a socket may block.
        incoming.forEach(download -> LinkThreads.POOL.execute(() -> download.fail(why)));
        outgoing.forEach(upload -> LinkThreads.POOL.execute(upload::breakOff));
    }

    private synchronized void checkOpen() throws IOException {
        if (ending != null) {
            throw new IOException(ending);
        }
    }

    private synchronized void forget(BlobDownload download) {
        downloads.remove(download);
        notifyAll();
    }

    /** A blob on its way out. */
    final class Upload implements AutoCloseable {
        private final CompletableFuture<Void> brokenOff = new CompletableFuture<>();

        /** The action runs at once if the link has closed meanwhile. */
        void onBreak(Closeable action) {
            Futures.when(brokenOff, (nothing, failure) -> {
                try {
                    action.close();
                } catch (IOException e) {
                    // The transfer has failed already.
                }
            });
        }

        private void breakOff() {
            brokenOff.complete(null);
        }

        @Override
        public void close() {
            synchronized (ActiveTransfers.this) {
                uploads.remove(this);
            }
        }
    }
}
