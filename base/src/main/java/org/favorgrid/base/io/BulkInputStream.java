package org.favorgrid.base.io;

import java.io.IOException;
import java.io.InputStream;

/** A stream that reads into arrays, and gives a single byte by way of that. {@link InputStream} has it the other way round. */
public abstract class BulkInputStream extends InputStream {
    @Override
    public abstract int read(byte[] into, int offset, int length) throws IOException;

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 1 ? -1 : Byte.toUnsignedInt(one[0]);
    }
}
