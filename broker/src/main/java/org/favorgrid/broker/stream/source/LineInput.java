package org.favorgrid.broker.stream.source;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a stream's lines come from. Bytes can be looked at before they are taken, so that only whole lines are, and only into a file. */
public interface LineInput {
    /** This process's standard input. */
    static LineInput standard() throws IOException {
        Path input = Path.of("/proc/self/fd/0");
        boolean isPipe = ((int) Files.getAttribute(input, "unix:mode") & 0170000) == 0010000;
        return isPipe
                ? new PipeInput()
                : new BufferedInput(new FileInputStream(FileDescriptor.in), !Files.isRegularFile(input));
    }

    static LineInput of(InputStream in) {
        return new BufferedInput(in, true);
    }

    /** The first bytes that wait. It returns when those are more than are known already, or when no more will come. */
    byte[] peek(int known) throws IOException, InterruptedException;

    /** Takes so many of the bytes that were last seen, and adds them to the file. */
    void moveTo(Path file, int bytes) throws IOException;

    /** From now on {@link #peek} does not wait, and shows only what would be lost if it were left. */
    void stop() throws IOException;
}
