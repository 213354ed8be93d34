package org.favorgrid.jobspec.parallel;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileTrees;

/**
 * The commands that one command line of GNU parallel makes. Those that {@code --resume} does not skip are the job's tasks, numbered from 1,
 * and each keeps GNU parallel's own sequence number. Closing it deletes the blocks of {@code --pipe}.
 */
public final class ParallelJob implements Closeable {
    /**
     * What the job is read with, beside its command line.
     *
     * @param variables the user's environment
     * @param warnings gets each as a sentence
     */
    public record Context(
            InputStream stdin, Map<String, String> variables, boolean onGrid, int cores, Consumer<String> warnings) {}

    private static final String NAME = "parallel";

    private final ParallelCommandLine line;
    private final Context context;
    private final ParallelSettings settings;
    private final Optional<JobLog> log;
    private final Optional<ArgumentTable> table;
    private final CommandTemplate template;
    private Optional<Path> scratch = Optional.empty();
    private Optional<PipeBlocks> blocks = Optional.empty();
    private int size;

    /** The sequence number of each task, or none if no command is skipped. */
    private int[] sequences = {};

    /** Checks the options, and reads the input sources. */
    public ParallelJob(ParallelCommandLine line, Context context) {
        this.line = line;
        this.context = context;
        settings = new ParallelSettings(line, context.onGrid(), context.cores());
        log = line.last(ParallelOption.JOBLOG)
                .map(name -> new JobLog(name.text(), line.folder, line.has(ParallelOption.RESUME)));
        table = line.has(ParallelOption.PIPE)
                ? Optional.empty()
                : Optional.of(new ArgumentTable(line, settings, context.stdin()));
        template = new CommandTemplate(
                line, settings, table.map(rows -> rows.names).orElse(List.of()));
    }

    /** Reads the input of {@code --pipe} and the job log, and so learns which tasks there are. Call it once. */
    public void read() throws IOException {
        if (table.isEmpty()) {
            blocks = Optional.of(new PipeBlocks(context.stdin(), settings, makeScratch(), context.warnings()));
        }
        int commands = blocks.map(PipeBlocks::count)
                .orElseGet(() -> (int) ((table.orElseThrow().size() + rowsPerCommand() - 1L) / rowsPerCommand()));
        BitSet done = log.isPresent() ? log.get().done() : new BitSet();
        if (!done.isEmpty()) {
            sequences = IntStream.rangeClosed(1, commands)
                    .filter(sequence -> !done.get(sequence))
                    .toArray();
        }
        size = done.isEmpty() ? commands : sequences.length;
    }

    /** How many tasks it has. */
    public int size() {
        return size;
    }

    public int sequence(int task) {
        return sequences.length == 0 ? task : sequences[task - 1];
    }

    /** The task's command, with this text for <code>{%}</code>. */
    public String command(int task, String slot) {
        return template.fill(new CommandTemplate.Values(values(task), sequence(task), slot));
    }

    /** The command as {@code --dry-run} shows it, where the slots take turns. */
    public String preview(int task) {
        return command(task, Integer.toString((task - 1) % settings.slots.orElse(size) + 1));
    }

    /** What {@code --tag} puts before the task's lines, without the tab. */
    public String tag(int task) {
        return String.join(" ", values(task));
    }

    /** The file that holds the task's standard input. */
    public Optional<Path> block(int task) {
        return blocks.map(all -> all.file(sequence(task)));
    }

    public Optional<JobLog> log() {
        return log;
    }

    public Optional<ParallelHalt> halt() {
        return settings.halt;
    }

    /** The job to run, which must have a task. On the grid it replaces the folder's last such job, and in place it is always a new one. */
    public JobSource source() {
        JobOptions options = settings.forRun(size, context.variables());
        var functions = new ExportedFunctions(
                context.variables(),
                line.all(ParallelOption.ENV).stream().map(OptionValue::text).toList());
        var tasks = new ParallelTasks(this, options, context, functions);
        String identity = JobSource.PARALLEL
                + (context.onGrid() ? "" : " " + ProcessHandle.current().pid() + " " + System.nanoTime());
        return new JobSource(line.folder, identity, NAME, options, false, (numbers, reach) -> tasks);
    }

    @Override
    public synchronized void close() {
        scratch.ifPresent(FileTrees::deleteQuietly);
    }

    private synchronized Path makeScratch() {
        Path parent = line.folder.resolve(
                context.variables().getOrDefault("TMPDIR", "").isEmpty()
                        ? "/tmp"
                        : context.variables().getOrDefault("TMPDIR", ""));
        try {
            scratch = Optional.of(Files.createTempDirectory(parent.toRealPath(), "favor-pipe-"));
            return scratch.get();
        } catch (IOException e) {
            throw new FavorException(
                    "cannot store standard input: " + FileTrees.describe(e) + ". Set TMPDIR to a folder of yours.", e);
        }
    }

    private int rowsPerCommand() {
        return Math.max(1, settings.perCommand.orElse(1));
    }

    private List<String> values(int task) {
        if (table.isEmpty()) {
            return List.of("");
        }
        List<String> values = new ArrayList<>();
        long first = (sequence(task) - 1L) * rowsPerCommand();
        long end = Math.min(first + rowsPerCommand(), table.get().size());
        for (long row = first; row < end; row++) {
            values.addAll(table.get().row((int) row));
            if (values.size() > Limits.COMMAND_BYTES) {
                throw new FavorException("a command would be longer than the limit of 100 KiB. Lower -N or -n.");
            }
        }
        return settings.dropsValues() ? Collections.nCopies(values.size(), "") : values;
    }
}
