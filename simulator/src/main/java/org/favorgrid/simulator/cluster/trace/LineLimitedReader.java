package org.favorgrid.simulator.cluster.trace;

import java.io.IOException;
import java.io.Reader;
import org.favorgrid.base.FavorException;

/** A reader that rejects an overlong line in a cluster's log before it can fill the memory. */
final class LineLimitedReader extends Reader {
    private static final int MAX_COUNT = 1 << 20;

    private final Reader text;
    private final String name;
    private int length;

    LineLimitedReader(Reader text, String name) {
        this.text = text;
        this.name = name;
    }

    @Override
    public int read(char[] buffer, int offset, int most) throws IOException {
        int count = text.read(buffer, offset, most);
        for (int at = offset; at < offset + count; at++) {
            length = buffer[at] == '\n' || buffer[at] == '\r' ? 0 : length + 1;
            if (length > MAX_COUNT) {
                throw new FavorException(
                        name + " has a line over the limit of 1 MiB. Check that it is the right file.");
            }
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
