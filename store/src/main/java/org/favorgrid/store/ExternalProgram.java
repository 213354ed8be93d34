package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.JobProcess;

/**
 * Runs a program that may hang, flood or fail, within limits of time and output. Each of those is an IOException whose
 * message is a phrase about the program, such as "gave no answer within 30 s".
 */
public final class ExternalProgram {
    /** The most that one answer may hold. */
    public static final int ANSWER_BYTES = 64 * 1024;

    private static final int END = -1;
    private static final int COMPLAINT_BYTES = 300;

    private ExternalProgram() {}

    /** The standard output of a program that exits with 0 in time. */
    public static String output(ProcessBuilder program, long millis) throws IOException {
        var all = new StringBuilder();
        follow(program, millis, line -> {
            all.append(line).append('\n');
            return false;
        });
        return all.toString();
    }

    /**
     * Passes on each line until the program exits with 0. If anything else happens, this thread's interruption included,
     * the program is killed with all that it started.
     *
     * @param reader says whether the line ended an answer, after which both limits start again
     */
    public static void follow(ProcessBuilder program, long millis, Predicate<String> reader) throws IOException {
        Process process = ThisSystem.IS_WINDOWS ? JobProcess.startAlone(program) : startInSession(program);
        BlockingQueue<Integer> printed = new LinkedBlockingQueue<>(4096);
        var complaint = new CompletableFuture<String>();
        Thread pump = DaemonThreads.start("program-output", () -> pump(process.getInputStream(), printed));
        DaemonThreads.start("program-output", () -> keepStart(process.getErrorStream(), complaint));
        boolean succeeded = false;
        try {
            long deadline = readLines(printed, millis, reader);
            if (!process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                throw late(millis);
            }
            if (process.exitValue() != 0) {
                String said =
                        complaint.completeOnTimeout("", 1, TimeUnit.SECONDS).join();
                throw new IOException("exited with " + process.exitValue() + (said.isEmpty() ? "" : ": " + said));
            }
            succeeded = true;
        } catch (InterruptedException e) {
            // Callers take an IOException for the program's fault, and would go on.
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("was stopped");
        } finally {
            pump.interrupt();
            if (ThisSystem.IS_WINDOWS) {
                process.destroy();
            } else if (!succeeded) {
                kill(process);
            }
        }
    }

    /** In a session of its own, its orphans can still be found. */
    private static Process startInSession(ProcessBuilder program) throws IOException {
        var builder = new ProcessBuilder(Stream.concat(Stream.of("setsid"), program.command().stream())
                        .toList())
                .directory(program.directory())
                .redirectInput(new File("/dev/null"));
        builder.environment().clear();
        builder.environment().putAll(program.environment());
        return OrphanGuard.startGroup(builder);
    }

    /** Returns the deadline that holds at the end of the output. */
    private static long readLines(BlockingQueue<Integer> printed, long millis, Predicate<String> reader)
            throws IOException, InterruptedException {
        long patience = TimeUnit.MILLISECONDS.toNanos(millis);
        long deadline = System.nanoTime() + patience;
        var line = new ByteArrayOutputStream();
        for (int size = 0; size <= ANSWER_BYTES; size++) {
            Integer next = printed.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (next == null) {
                throw late(millis);
            }
            if (next != '\n' && next != END) {
                line.write(next);
            } else if (next == '\n' || line.size() > 0) {
                if (reader.test(StringUtils.chomp(line.toString(UTF_8)))) {
                    deadline = System.nanoTime() + patience;
                    size = -1;
                }
                line.reset();
            }
            if (next == END) {
                return deadline;
            }
        }
        throw new IOException("printed more than the limit of 64 KiB");
    }

    private static void pump(InputStream output, BlockingQueue<Integer> printed) {
        try (output) {
            int next;
            do {
                next = output.read();
                printed.put(next);
            } while (next != END);
        } catch (IOException | InterruptedException e) {
            // The caller has given up, or will at its deadline.
        }
    }

    private static void keepStart(InputStream errors, CompletableFuture<String> start) {
        try (errors) {
            start.complete(Texts.brief(new String(errors.readNBytes(COMPLAINT_BYTES), UTF_8).strip(), COMPLAINT_BYTES));
            errors.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            start.complete("");
        }
    }

    private static void kill(Process process) throws IOException {
        List<ProcessHandle> tree = process.descendants().toList();
        process.toHandle().destroyForcibly();
        tree.forEach(ProcessHandle::destroyForcibly);
        new ProcessBuilder("bash", "-c", "kill -9 -- -" + process.pid())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start()
                .onExit()
                .join();
    }

    private static IOException late(long millis) {
        return new IOException("gave no answer within " + Texts.duration(millis));
    }
}
