package org.favorgrid.cli.console;

import java.io.IOException;
import java.io.OutputStream;
import org.favorgrid.base.Texts;

/** Prints messages to standard error, along with a progress line that is redrawn in place. */
public final class Terminal {
    private static final String ERASE = "\r\033[K";

    /** Zero unless standard error is a terminal. */
    public static final int COLUMNS = System.getProperty("favor.columns") == null ? 0 : columns();

    private static final boolean OUTPUT_ON_SCREEN = Boolean.getBoolean("favor.outputOnScreen");

    private static boolean lineShown;
    private static boolean midLine;

    private Terminal() {}

    public static void error(String message) {
        say("favor: " + message);
    }

    public static void say(String line) {
        print(Texts.printable(line) + "\n");
    }

    /** For text that is already safe. */
    public static synchronized void print(String text) {
        System.err.print((lineShown ? ERASE : "") + text);
        lineShown = false;
        midLine = text.isEmpty() ? midLine : !text.endsWith("\n");
    }

    /** Finishes a line that a task left open, so that what follows starts on its own. */
    public static synchronized void endLine() {
        if (midLine) {
            print("\n");
        }
    }

    /** Shows the line until something else is printed. It never overwrites a line that a task left unfinished. */
    public static synchronized void progress(String line) {
        if (!midLine) {
            System.err.print("\r" + line + "\033[K");
            lineShown = true;
        }
    }

    /** Writes tasks' bytes to standard output, which may be the same screen. */
    public static void output(OutputStream out, byte[] bytes, int length) throws IOException {
        if (!OUTPUT_ON_SCREEN) {
            out.write(bytes, 0, length);
            return;
        }
        synchronized (Terminal.class) {
            print("");
            out.write(bytes, 0, length);
            midLine = bytes[length - 1] != '\n';
        }
    }

    private static int columns() {
        int given = Integer.getInteger("favor.columns", 0);
        return given < 20 ? 80 : given;
    }
}
