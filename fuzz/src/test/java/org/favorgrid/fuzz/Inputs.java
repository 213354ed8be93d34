package org.favorgrid.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.JobDescription;

/** What a fuzzer's bytes stand for. */
public final class Inputs {
    private static final int REPEATS = 5000;
    private static final int MAX_STRETCHES = 2;
    private static final Pattern STRETCH = Pattern.compile("«([^«»]{1,20})»");
    private static final int MAX_TASKS = 20;
    private static final Configuration POSIX =
            Configuration.unix().toBuilder().setAttributeViews("posix").build();

    public interface Reading {
        void of(Path file) throws IOException;
    }

    private Inputs() {}

    /** What stands «in these marks» is repeated, so that a short input can show deep recursion or quadratic time. */
    public static String text(byte[] input) {
        String text = new String(input, UTF_8);
        Matcher stretches = STRETCH.matcher(text);
        return stretches.results().count() > MAX_STRETCHES ? text : stretches.replaceAll(Inputs::repeated);
    }

    /**
     * Puts the input in a job folder, on a file system in memory, so that no path in it can reach a real file. A form feed
     * starts a second file, called "more". A FavorException is a clear refusal.
     */
    public static void asFile(byte[] input, String name, Reading reading) throws IOException {
        try (FileSystem memory = Jimfs.newFileSystem(POSIX)) {
            Path folder = Files.createDirectories(memory.getPath("/job/data")).getParent();
            Files.writeString(folder.resolve("data/a.txt"), "a\n");
            String[] files = text(input).split("\f", 2);
            if (files.length > 1) {
                Files.writeString(folder.resolve("more"), files[1]);
            }
            // Bytes that are not UTF-8 stay as they are, so that other encodings are reached too.
            reading.of(
                    Files.write(folder.resolve(name), files[0].contains("\uFFFD") ? input : files[0].getBytes(UTF_8)));
        } catch (FavorException refusal) {
            requireWords(refusal);
        }
    }

    /** Only the first, since a short file can rightly describe millions. */
    public static void readTasks(JobDescription description) throws IOException {
        try (description) {
            for (int read = 0; read < MAX_TASKS; read++) {
                if (description.next().isEmpty()) {
                    description.notes();
                    return;
                }
            }
        }
    }

    /** For a reader that refuses with an IllegalArgumentException. Its subclasses, such as for numbers, are the JDK's. */
    public static <T> Optional<T> unlessRefused(Supplier<T> reader) {
        try {
            return Optional.of(reader.get());
        } catch (IllegalArgumentException e) {
            if (e.getClass() != IllegalArgumentException.class) {
                throw e;
            }
            requireWords(e);
            return Optional.empty();
        }
    }

    /** Readers pass an IllegalArgumentException's message on, and so may pass on one that was not written for users. */
    private static void requireWords(RuntimeException refusal) {
        String message = refusal.getMessage();
        if (message == null || message.matches(".*: (null|For input string: \"[^\"]*\")\\.")) {
            throw new AssertionError("this refusal gives no cause", refusal);
        }
    }

    private static String repeated(MatchResult stretch) {
        return Matcher.quoteReplacement(stretch.group(1).repeat(REPEATS));
    }
}
