package org.favorgrid.broker.stream.source;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The input from which a stream reads lines. Bytes can be peeked at before they are taken, so that only whole lines are
 * taken, and they go straight into a file.
 */
public interface LineInput {
    /** This process's standard input. */
    static LineInput standard() throws IOException {
        Path input = Path.of("/proc/self/fd/0");
        boolean isPipe = ((int) Files.getAttribute(input, "unix:mode") & 0170000) == 0010000;
        if (isPipe) {
            return new PipeInput(input);
        }
        var in = new FileInputStream(FileDescriptor.in);
        return Files.isRegularFile(input)
                ? new BufferedLineInput(in, false, () -> true)
                : new BufferedLineInput(in, true, PipeInput::isStandardInputClosed);
    }

    static LineInput of(InputStream in) {
        return new BufferedLineInput(in, true, () -> false);
    }

    /** The first bytes that wait. It returns when those are more than are known already, or when no more will come. */
    byte[] peek(int known) throws IOException, InterruptedException;

    /** Takes so many of the bytes that were last seen, and adds them to the file. */
    void moveTo(Path file, int bytes) throws IOException;

    /** Whether nothing writes to it any more, though bytes may still wait. Any thread may ask. */
    boolean isClosed();

    /**
     * From now on {@link #peek} does not wait, and shows only what would be lost if it were left.
     *
     * @param isClosed nothing writes to it any more
     * @return whether what it shows reaches to the input's end
     */
    boolean stop(boolean isClosed) throws IOException;

    /** What a later run will know this pipe by, if it is one. */
    default Optional<String> pipe() {
        return Optional.empty();
    }

    /** Whether it is the pipe that an earlier run knew by that name, and so goes on where that run left it. */
    default boolean continues(String earlier) {
        return false;
    }
}
