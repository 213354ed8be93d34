package org.favorgrid.software.image;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.software.store.SoftwareStore;

/** Copies an image's layers into the store, and reports how far all of them have come. Safe for many threads. */
final class LayerCopier {
    private final SoftwareStore store;
    private final ByteProgress progress;
    private final String what;
    private final long total;
    private long done;

    LayerCopier(SoftwareStore store, ByteProgress progress, String what, long total) {
        this.store = store;
        this.progress = progress;
        this.what = what;
        this.total = total;
    }

    /** The source must write exactly this many bytes. An IOException of the source's own is passed on as a {@link SourceException}. */
    Blob copy(long size, IOConsumer<OutputStream> source) throws IOException {
        return store.add(stored -> {
            var out = new Counter(stored, size);
            try {
                source.accept(out);
            } catch (UncheckedIOException ofTheStore) {
                throw ofTheStore.getCause();
            } catch (IOException e) {
                advance(-out.count);
                throw new SourceException(e);
            }
            Require.that(out.count == size, ImageDocuments.DAMAGED);
        });
    }

    private synchronized void advance(long bytes) {
        done += bytes;
        progress.report(what, done, total);
    }

    /** The layer could not be read, as against stored. */
    static final class SourceException extends IOException {
        SourceException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private final class Counter extends OutputStream {
        private final OutputStream stored;
        private final long size;
        private long count;

        Counter(OutputStream stored, long size) {
            this.stored = stored;
            this.size = size;
        }

        @Override
        public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            count += length;
            Require.that(count <= size, ImageDocuments.DAMAGED);
            try {
                stored.write(bytes, offset, length);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            advance(length);
        }
    }
}
