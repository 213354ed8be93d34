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

    /**
     * Returns the first waiting bytes without taking them. It blocks until there are more than {@code known}, or until
     * no more will come.
     */
    byte[] peek(int known) throws IOException, InterruptedException;

    /** Takes the given number of bytes from the start of those last peeked at, and appends them to the file. */
    void moveTo(Path file, int bytes) throws IOException;

    /** Returns whether the input has no writer any more, although bytes may still be waiting. Any thread may ask. */
    boolean isClosed();

    /**
     * Makes {@link #peek} stop blocking, and show only the bytes that would be lost if they were left unread.
     *
     * @param isClosed whether the input has no writer any more
     * @return whether the bytes that it will show reach to the end of the input
     */
    boolean stop(boolean isClosed) throws IOException;

    /** Returns the name by which a later run can recognize this input, if it is a pipe. */
    default Optional<String> pipe() {
        return Optional.empty();
    }

    /**
     * Returns whether this is the pipe that an earlier run knew by the given name, and so continues where that run
     * stopped.
     */
    default boolean continues(String earlier) {
        return false;
    }
}
