package org.favorgrid.client.fetch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.output.InPlaceFileEditor;
import org.favorgrid.protocol.Blob;
import org.favorgrid.spool.results.FetchReceipt;
import org.favorgrid.spool.results.JobResult;
import org.favorgrid.spool.results.ResultSource;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.LockedFile;

/**
 * Adds to a user's file what tasks have appended to the lab's copy of it, and what the file does not have yet. It works in place and
 * under the file's lock, so that no line is lost which another job or program appends.
 */
final class ResultAppender {
    private final ResultSource source;
    private final String destination;

    ResultAppender(ResultSource source, String destination) {
        this.source = source;
        this.destination = destination;
    }

    /**
     * Returns whether the file has changed.
     *
     * @param tail has the bytes of the result's tail
     */
    boolean append(JobResult listed, Path tail, Path place) throws IOException {
        try (var file = LockedFile.open(place)) {
            // Another machine may have appended while this one waited.
            JobResult result = listed.with(source.receipts(listed.path()));
            long size = result.entry().blob().size();
            long present = present(result, tail, file);
            if (present > size) {
                return false;
            }
            Optional<FetchReceipt> complete = Optional.empty();
            for (FetchReceipt known : result.receipts()) {
                if (present == size && known.size() == size && holds(file, known)) {
                    complete = Optional.of(known);
                }
            }
            FetchReceipt receipt;
            if (complete.isPresent()) {
                receipt = result.receipt(
                        destination, complete.get().start(), complete.get().part());
            } else {
                try (InputStream rest = from(present, result, tail)) {
                    receipt = result.receipt(destination, file.size(), Blobs.hash(rest, size - present));
                }
                source.record(List.of(receipt));
            }
            // This also flushes what a fetch wrote that was killed.
            try (InputStream rest = from(present, result, tail)) {
                file.append(rest);
            }
            source.record(List.of(receipt.asDone()));
            return present < size;
        }
    }

    /** Returns how many of the first bytes of the lab's file the user's has been given. */
    private long present(JobResult result, Path tail, LockedFile file) throws IOException {
        Blob submitted = result.submitted().blob();
        long present = submitted.size();
        if (file.size() == submitted.size() && file.holds(0, submitted)) {
            return present;
        }
        Optional<FetchReceipt> own = result.latest(destination);
        for (FetchReceipt receipt : result.receipts()) {
            if (!receipt.basis().equals(result.basis())) {
                continue;
            }
            boolean isOwn = own.filter(receipt::equals).isPresent();
            if ((isOwn && receipt.done()) || holds(file, receipt)) {
                present = Math.max(present, receipt.size());
            } else if (isOwn && receipt.start() != FetchReceipt.WHOLE) {
                present = Math.max(present, interruptedAt(receipt, result, tail, file));
            }
        }
        return present;
    }

    /** Returns how far a fetch came that was killed while it appended. */
    private static long interruptedAt(FetchReceipt receipt, JobResult result, Path tail, LockedFile file)
            throws IOException {
        long first = receipt.size() - receipt.part().size();
        if (receipt.start() >= file.size()
                || first < result.submitted().blob().size()
                || first > result.entry().blob().size()) {
            return first;
        }
        try (InputStream meant = Blobs.first(receipt.part().size(), from(first, result, tail))) {
            return first + InPlaceFileEditor.written(file, receipt.start(), meant);
        }
    }

    private static boolean holds(LockedFile file, FetchReceipt receipt) throws IOException {
        return receipt.part().size() > 0 && file.holds(Math.max(0, receipt.start()), receipt.part());
    }

    /** Opens the lab's file at a position, which lies in its tail. */
    private static InputStream from(long position, JobResult result, Path tail) throws IOException {
        return Channels.newInputStream(FileChannel.open(tail)
                .position(position - result.submitted().blob().size()));
    }
}
