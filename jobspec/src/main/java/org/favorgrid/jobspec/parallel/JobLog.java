package org.favorgrid.jobspec.parallel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** The file of {@code --joblog}, in GNU parallel's format, so that either program can resume from the other's. */
public final class JobLog {
    /**
     * One finished command.
     *
     * @param host ":" for this machine
     * @param sent the bytes on its standard input
     * @param received the bytes of its standard output
     */
    public record Entry(
            int sequence,
            String host,
            long startMillis,
            long millis,
            long sent,
            long received,
            int exitStatus,
            int signal,
            String command) {
        public byte[] line() {
            return FileNames.toBytes(String.join(
                    "\t",
                    Integer.toString(sequence),
                    host,
                    BigDecimal.valueOf(startMillis, 3).toPlainString(),
                    StringUtils.leftPad(BigDecimal.valueOf(millis, 3).toPlainString(), 10),
                    Long.toString(sent),
                    Long.toString(received),
                    Integer.toString(exitStatus),
                    Integer.toString(signal),
                    command.replace('\n', '\0') + "\n"));
        }
    }

    private static final String HEADER = "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n";
    private static final Pattern ENTRY = Pattern.compile("([0-9]{1,9})(\t[^\t]*+){7}\t");
    private static final int MAX_LINE_BYTES = 4 << 20;

    private final String name;
    private final Path file;
    private final boolean resumes;
    private final boolean appends;

    /** The name is "-" for standard output, and starts with "+" for a file to add to. */
    JobLog(String given, Path folder, boolean resumes) {
        this.resumes = resumes;
        appends = given.startsWith("+");
        name = given.substring(appends ? 1 : 0);
        file = FileNames.resolve(folder, name);
    }

    /** The sequence numbers that {@code --resume} skips: all that are logged, whether or not they succeeded. */
    BitSet done() throws IOException {
        var done = new BitSet();
        if (!resumes || !Files.isRegularFile(file)) {
            return done;
        }
        try (InputStream in = Files.newInputStream(file)) {
            var lines = new RecordReader(in, name, '\n', MAX_LINE_BYTES);
            for (byte[] line = lines.next(); line != null; line = lines.next()) {
                String text = new String(line, ISO_8859_1);
                Matcher entry = ENTRY.matcher(text);
                if (entry.lookingAt() && Integer.parseInt(entry.group(1)) <= Limits.TASKS) {
                    done.set(Integer.parseInt(entry.group(1)));
                } else if (!text.equals(HEADER)) {
                    throw lines.problem("this is not a line of a job log. Remove it, or give --joblog another file");
                }
            }
        }
        return done;
    }

    /** Opens the log for this run's entries, and writes the header if it is new. */
    public OutputStream open(OutputStream stdout) {
        try {
            boolean goesOn = appends || (resumes && Files.isRegularFile(file) && Files.size(file) > 0);
            OutputStream out = name.equals("-")
                    ? stdout
                    : new BufferedOutputStream(Files.newOutputStream(
                            file,
                            StandardOpenOption.CREATE,
                            goesOn ? StandardOpenOption.APPEND : StandardOpenOption.TRUNCATE_EXISTING));
            if (!goesOn) {
                out.write(HEADER.getBytes(ISO_8859_1));
                out.flush();
            }
            return out;
        } catch (IOException e) {
            throw new FavorException(
                    "cannot write the job log: " + FileTrees.describe(e) + ". Give --joblog another file.", e);
        }
    }
}
