package org.favorgrid.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * A temporary copy on disk of a file or a pipe, which can be read many times. The copy has no name, so it disappears
 * with its process.
 */
public final class TextSnapshot {
    private final FileChannel copy;

    private TextSnapshot(FileChannel copy) {
        this.copy = copy;
    }

    /** Empty if there are more than so many bytes. */
    public static Optional<TextSnapshot> of(InputStream in, long maxBytes) throws IOException {
        FileChannel copy = FileChannel.open(
                Files.createTempFile("favor-input", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        if (Blobs.first(maxBytes + 1, in).transferTo(Channels.newOutputStream(copy)) > maxBytes) {
            copy.close();
            return Optional.empty();
        }
        return Optional.of(new TextSnapshot(copy));
    }

    /** Reads the copy from its start. The stream needs no closing. */
    public InputStream open() {
        return new ChannelSlice(copy, 0, Long.MAX_VALUE);
    }
}
