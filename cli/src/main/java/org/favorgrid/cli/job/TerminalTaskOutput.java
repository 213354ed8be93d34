package org.favorgrid.cli.job;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.favorgrid.broker.report.TaskLogs;
import org.favorgrid.cli.console.Terminal;

/** Writes tasks' standard output and error to those of this process. */
public final class TerminalTaskOutput implements TaskLogs.Screen {
    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final byte[] buffer = new byte[64 * 1024];
    private final Consumer<String> errors;
    private boolean readerLeft;
    private long written;

    public TerminalTaskOutput() {
        this(Terminal::print);
    }

    TerminalTaskOutput(Consumer<String> errors) {
        this.errors = errors;
    }

    @Override
    public void output(InputStream bytes) throws IOException {
        for (int read; !readerLeft && (read = bytes.read(buffer)) > 0; ) {
            try {
                Terminal.output(out, buffer, read);
                written += read;
            } catch (IOException e) {
                // `favor run | head` is no reason to fail. A full disk is.
                readerLeft = "Broken pipe".equals(e.getMessage());
                if (!readerLeft) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void errors(String text) {
        errors.accept(text);
    }

    @Override
    public void note(String line) {
        Terminal.endLine();
        Terminal.say(line);
    }

    /** Returns how many bytes have gone to standard output. */
    long written() {
        return written;
    }
}
