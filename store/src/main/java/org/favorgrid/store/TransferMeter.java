package org.favorgrid.store;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Adds up transfers that overlap in time, and starts again from nothing once none is under way. Safe for many threads. */
public final class TransferMeter {
    /** How many bytes have moved, of how many. Both are zero while nothing is under way. */
    public record Reading(long done, long total) {}

    private int open;
    private long done;
    private long total;

    public synchronized Transfer begin(long bytes) {
        open++;
        total += bytes;
        return new Transfer(bytes);
    }

    /** Begins a transfer of what is read from the stream, which ends when that is closed. */
    public InputStream counting(InputStream source, long bytes) {
        Transfer transfer = begin(bytes);
        return new FilterInputStream(transfer.counting(source)) {
            @Override
            public void close() throws IOException {
                transfer.close();
                in.close();
            }
        };
    }

    public synchronized Reading read() {
        return new Reading(done, total);
    }

    /** One transfer. What it has not moved when it is closed no longer counts. */
    public final class Transfer implements AutoCloseable {
        private long left;
        private boolean closed;

        private Transfer(long bytes) {
            left = bytes;
        }

        private void moved(long bytes) {
            synchronized (TransferMeter.this) {
                long counted = Math.max(0, Math.min(bytes, left));
                left -= counted;
                done += counted;
            }
        }

        /** Returns a stream that counts what is read from it as part of this transfer. */
        public InputStream counting(InputStream source) {
            return new FilterInputStream(source) {
                @Override
                public int read() throws IOException {
                    int read = in.read();
                    moved(read < 0 ? 0 : 1);
                    return read;
                }

                @Override
                public int read(byte[] into, int offset, int length) throws IOException {
                    int read = in.read(into, offset, length);
                    moved(read);
                    return read;
                }
            };
        }

        @Override
        public void close() {
            synchronized (TransferMeter.this) {
                if (!closed) {
                    closed = true;
                    total -= left;
                    left = 0;
                    if (--open == 0) {
                        done = 0;
                        total = 0;
                    }
                }
            }
        }
    }
}
