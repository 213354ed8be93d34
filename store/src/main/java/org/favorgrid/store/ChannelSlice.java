package org.favorgrid.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.favorgrid.base.io.BulkInputStream;

/** Reads a range of an open file. It leaves the channel's position alone, and closing it does not close the channel. */
final class ChannelSlice extends BulkInputStream {
    private final FileChannel channel;
    private final long end;
    private long position;

    ChannelSlice(FileChannel channel, long start, long end) {
        this.channel = channel;
        this.end = end;
        position = start;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int read = position >= end
                ? -1
                : channel.read(ByteBuffer.wrap(buffer, offset, (int) Math.min(length, end - position)), position);
        position += Math.max(0, read);
        return read;
    }
}
